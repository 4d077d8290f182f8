#!/usr/bin/env python
"""The `synthweb` command, for a checkout."""

from synthweb.command import main

if __name__ == "__main__":
    main()
