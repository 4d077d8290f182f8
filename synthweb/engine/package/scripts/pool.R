# Fit a regression to every synthetic file and combine the results by the release's rule.
#
#     Rscript scripts/pool.R OUTCOME TERM1,TERM2 [gaussian|binomial] [CLUSTER]
#
# Run it in the release's folder, or source() it there and call load_files() or pool(). It needs
# only base R. Weights, strata and clusters in the design are applied; CLUSTER, such as the school
# column, replaces the design's strata and clusters. People who are followed over time are
# clusters by default.

read_text <- function(path, classes = "character") {
  read.csv(path, colClasses = classes, na.strings = "", check.names = FALSE, encoding = "UTF-8")
}
files <- read_text("files.csv")
codebook <- read_text("codebook.csv")
columns <- unique(codebook$column)
design <- as.list(files[1, ])
if (is.na(design$survey_cluster)) design$survey_cluster <- design$person
groups <- unlist(design[startsWith(names(design), "group")], use.names = FALSE)

# A data frame for each file. Codes such as -8 become missing, and dates days since 1970.
load_files <- function(wanted = columns) lapply(files$path, function(path) {
  data <- read_text(path, ifelse(columns %in% wanted, "character", "NULL"))
  for (name in names(data)) {
    about <- codebook[codebook$column == name, ]
    values <- data[[name]]
    values[values %in% about$value[about$is_missing_code %in% "1"]] <- NA
    data[[name]] <- switch(about$type[1],
      number = as.numeric(values),
      date = as.numeric(as.POSIXct(values, "UTC", format = about$date_format[1])) / 86400,
      values
    )
  }
  data
})

levels_of <- function(all, name) {
  levels <- unique(na.omit(unlist(lapply(all, `[[`, name))))
  levels[order(suppressWarnings(as.numeric(levels)), levels, method = "radix")]
}

# A school's code may be unique only within its district.
units <- function(data, name) {
  if (!name %in% names(data)) return(NULL)
  names <- if (name %in% groups) groups[seq_len(match(name, groups))] else name
  do.call(paste, c(unname(data[names]), sep = "\r"))
}

# One file's estimates, their variances and their degrees of freedom.
fit <- function(data, y, x, logit, by) {
  weighted <- design$weight %in% names(data)
  w <- if (weighted) pmax(data[[design$weight]], 0, na.rm = TRUE) else rep(1, nrow(data))
  own <- !is.na(by) && !by %in% design$survey_cluster
  strata <- if (!own) units(data, design$survey_strata)
  clusters <- units(data, if (own) by else design$survey_cluster)
  used <- complete.cases(x, y) & w > 0
  x <- x[used, , drop = FALSE]; y <- y[used]; w <- w[used] / mean(w)
  family <- if (logit) quasibinomial() else gaussian()
  model <- glm.fit(x, y, w, family = family, control = list(epsilon = 1e-12, maxit = 50))
  if (model$rank < ncol(x)) stop("In one file a term is constant, or a combination of the others.")
  errors <- y - model$fitted.values
  bread <- chol2inv(chol(crossprod(x, x * w * family$variance(model$fitted.values))))
  df <- length(y) - ncol(x)
  if (!weighted && is.null(strata) && is.null(clusters)) {
    scale <- if (logit) 1 else sum(errors^2) / df
    return(list(q = model$coefficients, u = scale * diag(bread), df = if (logit) Inf else df))
  }

  # Linearisation. Rows outside the analysis still count towards their stratum and cluster.
  influence <- matrix(0, nrow(data), ncol(x))
  influence[used, ] <- (x %*% bread) * w * errors
  if (is.null(strata)) strata <- rep(1, nrow(data))
  unit <- paste(strata, if (is.null(clusters)) seq_len(nrow(data)) else clusters, sep = "\n")
  totals <- rowsum(influence, unit, reorder = FALSE)
  stratum <- strata[!duplicated(unit)]
  size <- ave(totals[, 1], stratum, FUN = length)
  centred <- totals - apply(totals, 2, ave, stratum) * (size > 1)
  u <- colSums(centred^2 * size / pmax(size - 1, 1)) * (length(y) - 1) / df
  list(q = model$coefficients, u = u, df = min(df, nrow(totals) - length(unique(stratum))))
}

# The total variance and degrees of freedom of the mean of q. README.md gives the formulas.
combine <- function(q, u, df) {
  rule <- design$rule; k <- as.numeric(design$size_ratio); M <- length(q)
  m <- length(unique(files$imputation)); r <- M / m
  if (rule == "single") return(c(mean(u) * as.numeric(design$inflation), df))
  if (rule == "simple") return(c(mean(u) * (k + 1 / M), df))
  if (M == 1) return(c(NA, NA))
  ubar <- k * mean(u); b <- var(q - q[1])
  if (b == 0) return(c(ubar, df))
  if (rule == "partial" || (rule == "nested" && m == 1)) {
    return(c(ubar + b / M, (M - 1) * (1 + M * ubar / b)^2))
  }
  if (rule == "rubin" || r == 1) {
    total <- ubar + (1 + 1 / M) * b
    small_sample <- if (is.finite(df)) (df + 3) / (df * (df + 1) * ubar / total) else 0
    return(c(total, 1 / ((1 - ubar / total)^2 / (M - 1) + small_sample)))
  }
  a <- (1 + 1 / m) * var(as.vector(tapply(q, files$imputation, mean)))
  w <- mean(tapply(q, files$imputation, var)) / r
  if (ubar + a - w <= 0) {
    message("A variance was not positive, so its conservative form is used.")
    return(c(ubar + a, (m - 1) * (1 + ubar / a)^2))
  }
  c(ubar + a - w, max(m - 1, (ubar + a - w)^2 / (a^2 / (m - 1) + w^2 / (m * (r - 1)))))
}

pool <- function(outcome, terms, family = "gaussian", cluster = NA) {
  survey <- unlist(design[c("weight", "survey_strata", "survey_cluster")])
  all <- load_files(c(outcome, terms, cluster, survey, groups))
  logit <- match.arg(family, c("gaussian", "binomial")) == "binomial"
  unknown <- setdiff(na.omit(c(outcome, terms, cluster)), names(all[[1]]))
  if (length(unknown)) stop("There is no column called ", toString(unknown), ".")
  outcomes <- if (logit) levels_of(all, outcome)
  if (if (logit) length(outcomes) != 2 else !is.numeric(all[[1]][[outcome]])) {
    stop("The outcome must hold numbers, or two values for the binomial family.")
  }
  levels <- lapply(terms, function(t) if (!is.numeric(all[[1]][[t]])) levels_of(all, t)[-1])
  names <- Map(function(t, l) if (is.null(l)) t else paste0(t, "[", l, "]"), terms, levels)
  fits <- lapply(all, function(data) {
    x <- Map(function(t, l) if (is.null(l)) data[[t]] else outer(data[[t]], l, `==`), terms, levels)
    y <- if (logit) as.numeric(data[[outcome]] == outcomes[2]) else data[[outcome]]
    fit(data, y, do.call(cbind, c(1, unname(x))), logit, cluster)
  })
  q <- sapply(fits, `[[`, "q"); u <- sapply(fits, `[[`, "u"); df <- min(sapply(fits, `[[`, "df"))
  total <- sapply(seq_len(nrow(q)), function(j) combine(q[j, ], u[j, ], df))
  clustered <- !is.na(cluster) || design$survey_cluster %in% names(all[[1]])
  if (clustered) total[2, ] <- pmin(total[2, ], df)
  if (design$imputed_once == "True") {
    message("Values were imputed only once, so intervals omit that error.")
  }
  estimate <- unname(rowMeans(q)); se <- sqrt(total[1, ]); margin <- qt(0.975, total[2, ]) * se
  data.frame(
    term = c("Intercept", unlist(names, use.names = FALSE)), estimate, se, df = total[2, ],
    low = estimate - margin, high = estimate + margin
  )
}

if (sys.nframe() == 0) {
  arguments <- commandArgs(trailingOnly = TRUE)
  if (length(arguments) < 2) stop("Give OUTCOME TERM1,TERM2 [gaussian|binomial] [CLUSTER].")
  family <- if (is.na(arguments[3])) "gaussian" else arguments[3]
  pooled <- pool(arguments[1], strsplit(arguments[2], ",")[[1]], family, arguments[4])
  pooled[-1] <- signif(pooled[-1], 8)
  write.csv(pooled, row.names = FALSE)
}
