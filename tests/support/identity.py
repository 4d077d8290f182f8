"""An OpenID Connect provider on loopback, which insists on the client's secret and on PKCE."""

import base64
import hashlib
import secrets
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, abort, redirect, request
from werkzeug.serving import make_server


@contextmanager
def identity_provider(people, client_id, secret):
    """Its address. A POST of `sub` to its authorisation page signs that one of `people` in."""
    app, key, grants = Flask(__name__), rsa.generate_private_key(65537, 2048), {}
    server = make_server("127.0.0.1", 0, app)
    issuer = f"http://127.0.0.1:{server.server_port}"

    @app.get("/.well-known/openid-configuration")
    def describe():
        names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
        return {"issuer": issuer} | {name: f"{issuer}/{name}" for name in names}

    @app.get("/jwks_uri")
    def keys():
        public = jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
        return {"keys": [public | {"kid": "only", "alg": "RS256"}]}

    @app.post("/authorization_endpoint")
    def authorise():
        code = secrets.token_hex()
        grants[code] = (request.form["sub"], request.args["code_challenge"])
        answer = urlencode({"code": code, "state": request.args["state"]})
        return redirect(f"{request.args['redirect_uri']}?{answer}")

    @app.post("/token_endpoint")
    def exchange():
        subject, challenge = grants.pop(request.form["code"])
        digest = hashlib.sha256(request.form["code_verifier"].encode()).digest()
        proof = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        if (proof, request.form["client_secret"]) != (challenge, secret):
            abort(401)
        claims = {"iss": issuer, "aud": client_id, "sub": subject, "exp": time.time() + 600}
        identity = jwt.encode(claims | people[subject], key, "RS256", {"kid": "only"})
        return {"access_token": subject, "token_type": "Bearer", "id_token": identity}

    @app.get("/userinfo_endpoint")
    def tell():
        subject = request.authorization.token
        return {"sub": subject} | people[subject]

    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield issuer
    finally:
        server.shutdown()
