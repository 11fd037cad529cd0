# Remakes paired_concordance.tsv from follow_up_cohort.tsv: two fixed scores, and the covariance of their concordances.
# Run `Rscript paired_concordance.R` in this folder.
library(survival)
d <- read.delim("follow_up_cohort.tsv")
d$full <- round(10 * (d$a - d$b))
d$clinical <- -d$b + round(d$c) / 4

rows <- NULL
for (kind in c("plain", "entry", "strata", "label")) {
  d$y <- switch(kind, entry = Surv(d$entry, d$time, d$event), label = Surv(rep(1, nrow(d)), d$event), Surv(d$time, d$event))
  d$group <- if (kind %in% c("strata", "label")) d$stratum else "all"
  fixed <- coxph.control(iter.max = 0)
  full <- coxph(y ~ full + strata(group), d, init = 1, control = fixed)
  clinical <- coxph(y ~ clinical + strata(group), d, init = 1, control = fixed)
  both <- concordance(full, clinical)
  v <- vcov(both)
  rows <- rbind(rows, data.frame(
    kind, full = coef(both)[1], clinical = coef(both)[2], full_variance = v[1, 1], covariance = v[1, 2], clinical_variance = v[2, 2]
  ))
}
write.table(format(rows, digits = 11), "paired_concordance.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
