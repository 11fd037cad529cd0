# Remakes follow_up_cohort.tsv and follow_up.tsv: simulated patients with ties, strata, delayed entry and a competing
# event, and what R's survival package says of them. Run `Rscript follow_up.R` in this folder.
library(survival)
set.seed(20)

size <- 400
d <- data.frame(a = round(rnorm(size), 1), b = rbinom(size, 1, 0.4), c = round(rnorm(size), 1))
d$stratum <- sample(c("north", "south"), size, replace = TRUE)
first <- rexp(size, exp(0.7 * d$a - 0.5 * d$b + 0.4 * (d$stratum == "south")) / 25)
other <- rexp(size, exp(0.6 * d$c) / 45)
d$entry <- floor(rexp(size, 1 / 8)) * rbinom(size, 1, 0.7)
censored <- d$entry + rexp(size, 1 / 40)
d$time <- ceiling(pmin(first, other, censored))
d$event <- as.integer(first < pmin(other, censored))
d$competing <- as.integer(other < pmin(first, censored))
d <- d[d$time > d$entry, ]
write.table(d, "follow_up_cohort.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

times <- c(5, 12, 30)
rows <- list()
for (delayed in c(FALSE, TRUE)) {
  keep <- function(name, values) {
    rows[[length(rows) + 1]] <<- data.frame(delayed = as.integer(delayed), name, value = signif(c(values), 11))
  }
  d$start <- if (delayed) d$entry else 0
  d$state <- factor(d$event + 2 * d$competing, 0:2, c("censored", "event", "competing"))
  d$id <- seq_len(nrow(d))
  d$score <- d$a - d$b
  exact <- coxph.control(eps = 1e-11)

  fit <- coxph(Surv(start, time, event) ~ a + b + c + strata(stratum), d, control = exact)
  keep("coefficients", coef(fit))
  keep("variance", vcov(fit))
  keep("log_likelihood", fit$loglik[2])
  keep("proportional_hazards_p", cox.zph(fit)$table[1:3, "p"])
  smaller <- coxph(Surv(start, time, event) ~ a + b + strata(stratum), d, control = exact)
  keep("score_test_of_c", update(fit, init = c(coef(smaller), 0), control = coxph.control(iter.max = 0))$score)
  keep("concordance", concordance(Surv(start, time, event) ~ score + strata(stratum), d, reverse = TRUE)$concordance)
  # survdiff takes no entry times, but the log-rank test is Mantel and Haenszel's over the risk sets.
  split <- survSplit(Surv(start, time, event) ~ b + stratum, d, cut = unique(d$time))
  at_each_time <- table(split$b, split$event, paste(split$stratum, split$time))
  keep("log_rank_p", mantelhaen.test(at_each_time[, , apply(at_each_time, 3, sum) > 1], correct = FALSE)$p.value)

  km <- summary(survfit(Surv(start, time, event) ~ 1, d, conf.type = "log-log"), times)
  keep("kaplan_meier", rbind(km$surv, km$lower, km$upper))
  keep("at_risk", km$n.risk)
  incidence <- summary(survfit(Surv(start, time, state) ~ 1, d, id = id), times)
  keep("incidence", incidence$pstate[, 2])
  keep("incidence_error", incidence$std.err[, 2])
  reverse <- survfit(Surv(start, time, state == "censored") ~ 1, d)
  keep("follow_up_quartiles", quantile(reverse, c(0.25, 0.5, 0.75), conf.int = FALSE))

  new <- data.frame(a = c(-1, 1.5), b = c(1, 0), c = c(1, -0.5))
  both <- coxph(Surv(start, time, state) ~ a + b + c, d, id = id, ties = "breslow", control = exact)
  keep("cause_specific_coefficients", coef(both))
  predicted <- survfit(both, new, stype = 2, ctype = 1)
  keep("absolute_risk", predicted$pstate[findInterval(times, predicted$time), , 2])
  if (!delayed) {
    uno <- concordance(Surv(time, event) ~ score, d, reverse = TRUE, timewt = "n/G2", ymax = 29.5)
    keep("uno", uno$concordance)
  }
}
write.table(do.call(rbind, rows), "follow_up.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
