# Draws each candidate's score against each parameter that was searched.

plot_parameter <- function(values, scores, winner, best_of, ...) {
  is_number <- is.numeric(values)
  labels <- unique(values)
  x <- if (is_number) values else match(values, labels)
  is_wide <- is_number && min(x) > 0 && max(x) / min(x) >= 100
  defaults <- list(
    x = x, y = scores, log = if (is_wide) "x" else "", col = "grey55",
    xaxt = if (is_number) "s" else "n", xlim = range(x) + if (is_number) 0 else c(-0.5, 0.5)
  )
  do.call(graphics::plot, utils::modifyList(defaults, list(...)))
  if (!is_number) graphics::axis(1, seq_along(labels), labels)
  steps <- sort(unique(x))
  graphics::lines(steps, tapply(scores, match(x, steps), best_of), col = "steelblue", lwd = 2)
  graphics::points(x[winner], scores[winner], pch = 19, cex = 1.4, col = "seagreen")
}

plot.gridtune_result <- function(x, ...) {
  complete <- x$candidates$status == "ok"
  candidates <- x$candidates[complete, ]
  n_varied <- match("se", names(candidates)) - length(x$details$metrics) - 1
  varied <- Filter(function(values) length(unique(values)) > 1, candidates[seq_len(n_varied)])
  if (length(varied) == 0) fail("there is nothing to plot, since no parameter was varied")
  if (length(varied) > 9 && "model" %in% names(varied)) varied <- varied["model"]
  scores <- candidates[[n_varied + 1]]
  winner <- which(complete) == x$best
  best_of <- if (x$details$metrics[[1]]$higher_is_better) max else min
  if (length(varied) > 1) {
    across <- ceiling(sqrt(length(varied)))
    before <- graphics::par(mfrow = c(ceiling(length(varied) / across), across))
    on.exit(graphics::par(before))
  }
  for (name in names(varied)) {
    used <- !is.na(varied[[name]])
    arguments <- list(varied[[name]][used], scores[used], winner[used], best_of)
    titles <- utils::modifyList(list(xlab = name, ylab = x$metric), list(...))
    do.call(plot_parameter, c(arguments, titles))
  }
  invisible(x)
}
