# Remakes validation_cohort.tsv and validation.tsv: Rscript validation.R, in this folder. It needs only survival.
# Each statistic is written in its plainest form, for four kinds of outcome of one simulated cohort.
library(survival)
set.seed(17)

n <- 240
age <- round(rnorm(n, 62, 10))
sex <- sample(c("female", "male"), n, TRUE)
marker <- round(rnorm(n) + (age - 62) / 25, 2)
hazard <- 0.12 * exp(0.03 * (age - 62) + 0.6 * marker)
times <- cbind(censored = runif(n, 1, 12), event = rexp(n, hazard), competing = rexp(n, 0.08))
time <- ceiling(10 * apply(times, 1, min)) / 10 # rounded, so that there are ties
cause <- apply(times, 1, which.min) - 1
cohort <- data.frame(
  patient = sprintf("P%03d", 1:n), time, event = as.integer(cause == 1), competing = as.integer(cause == 2),
  entry = floor(10 * time * runif(n) * rbinom(n, 1, 0.4)) / 10, label = rbinom(n, 1, plogis(marker - 0.5)),
  risk = round(plogis(1.1 * marker - 0.8), 3), age = replace(age, 1:9, NA), sex, marker
)
write.table(cohort, "validation_cohort.tsv", sep = "\t", quote = FALSE, row.names = FALSE, na = "")

horizon <- 3
rows <- list()
record <- function(outcome, statistic, values) {
  rows[[length(rows) + 1]] <<- data.frame(outcome, statistic, value = signif(unname(values), 9))
}
limits <- c("", "_lower", "_upper")
wald <- function(estimate, variance) estimate + c(0, -1, 1) * qnorm(0.975) * sqrt(variance)

incidence <- function(d) {
  state <- factor(d$event + 2 * d$competing, 0:2)
  summary(survfit(Surv(d$entry, d$time, state) ~ 1, id = d$patient), times = horizon, extend = TRUE)$pstate[, 2]
}

# One over the chance of being under observation when the status at the horizon was seen.
weights_of <- function(d) {
  ended <- d$event + d$competing > 0
  seen <- pmin(d$time, horizon - 1e-4)
  if (any(d$entry > 0)) { # those at risk, over those who would be if everyone were always observed
    curve <- survfit(Surv(d$entry, d$time, ended) ~ 1)
    free <- stepfun(curve$time, exp(-c(0, curve$cumhaz)))
    chance <- sapply(seen, function(t) sum(d$entry < t & d$time >= t)) / free(seen - 1e-6)
  } else { # at a tie, events come before censoring
    curve <- survfit(Surv(d$time - 1e-3 * ended, !ended) ~ 1)
    chance <- stepfun(curve$time, c(1, curve$surv))(seen - 1e-6)
  }
  weights <- ifelse(d$entry < seen & (ended | d$time >= horizon), 1 / chance, 0)
  weights / sum(weights)
}

for (outcome in c("plain", "entry", "competing", "both")) {
  d <- cohort
  if (outcome %in% c("plain", "competing")) d$entry <- 0
  if (outcome %in% c("plain", "entry")) d$competing <- 0
  d$cloglog <- log(-log(1 - d$risk))
  d$early <- d$event * (d$time <= horizon)
  share <- if (any(d$entry > 0)) weights_of(d) else rep(1 / n, n)

  reverse <- survfit(Surv(entry, time, event + competing == 0) ~ 1, d)
  record(outcome, c("median", "lower_quartile", "upper_quartile"), quantile(reverse, c(0.5, 0.25, 0.75))$quantile)
  record(outcome, "observed_expected", incidence(d) / sum(share * d$risk))
  if (any(d$competing > 0)) {
    w <- weights_of(d)
    fit <- glm(early ~ cloglog, quasibinomial("cloglog"), d[w > 0, ], weights = w[w > 0], epsilon = 1e-14)
    scores <- model.matrix(fit) * residuals(fit, "working") * fit$weights
    score_at <- function(beta) {
      hazard <- exp(drop(model.matrix(fit) %*% beta))
      colSums(model.matrix(fit) * fit$prior.weights * hazard * (fit$y / (1 - exp(-hazard)) - 1))
    }
    bread <- solve(optimHess(coef(fit), function(beta) 0, score_at, control = list(ndeps = c(1e-5, 1e-5))))
    slope <- wald(coef(fit)[2], (bread %*% crossprod(scores) %*% bread)[2, 2])
  } else {
    fit <- coxph(Surv(entry, time, early) ~ cloglog, d)
    slope <- wald(coef(fit), vcov(fit)[1])
  }
  record(outcome, paste0("slope", limits), slope)
  for (threshold in c(0.1, 0.3, 0.5)) {
    treated <- d$risk >= threshold
    risk <- incidence(d[treated, ])
    benefit <- sum(share[treated]) * (risk - (1 - risk) * threshold / (1 - threshold))
    record(outcome, paste0("net_benefit_", threshold), benefit)
  }

  fit <- coxph(Surv(entry, time, event) ~ I(marker / sd(cohort$marker)) + age + sex, d)
  record(outcome, paste0("multivariable", limits), exp(wald(coef(fit)[1], vcov(fit)[1, 1])))
  record(outcome, "multivariable_age_p", summary(fit)$coefficients["age", 5])
  by_sex <- sapply(split(d, d$sex), function(own) {
    fit <- coxph(Surv(entry, time, event) ~ I(marker / sd(cohort$marker)), own)
    c(coef(fit), vcov(fit))
  })
  record(outcome, c("ratio_female", "ratio_male"), exp(by_sex[1, ]))
  record(outcome, "interaction_p", pchisq(diff(by_sex[1, ])^2 / sum(by_sex[2, ]), 1, lower.tail = FALSE))
}

fit <- glm(label ~ qlogis(risk), binomial, cohort, epsilon = 1e-14)
record("binary", paste0("slope", limits), wald(coef(fit)[2], vcov(fit)[2, 2]))
record("binary", "observed_expected", mean(cohort$label) / mean(cohort$risk))
for (threshold in c(0.1, 0.3, 0.5)) {
  treated <- cohort$risk >= threshold
  benefit <- mean(treated & cohort$label) - mean(treated & !cohort$label) * threshold / (1 - threshold)
  record("binary", paste0("net_benefit_", threshold), benefit)
}
fit <- glm(label ~ I(marker / sd(cohort$marker)) + age + sex, binomial, cohort, epsilon = 1e-14)
record("binary", paste0("multivariable", limits), exp(wald(coef(fit)[2], vcov(fit)[2, 2])))
record("binary", "multivariable_age_p", summary(fit)$coefficients["age", 4])
test <- cor.test(cohort$marker, cohort$age, method = "spearman", exact = FALSE)
record("binary", c("correlation", "correlation_p"), c(test$estimate, test$p.value))

write.table(do.call(rbind, rows), "validation.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
