# Writes tidyval/dials/space_filling.csv.gz from the sfd package (MIT, Max Kuhn / Posit).
# Run from the project's root. A row is one column of one design: the ranks of its points.
sizes <- c(2:50, 60, 64, 70, 75, 80, 90, 100)
rows <- list()
for (designs in sfd::sfd_lib) {
  width <- ncol(designs) - 2
  kept <- designs[designs$num_points %in% sizes, ]
  for (design in split(kept, list(kept$type, kept$num_points), drop = TRUE)) {
    ranks <- design[setdiff(names(design), c("type", "num_points"))]
    rows[[length(rows) + 1]] <- data.frame(
      width = width, size = nrow(design), type = as.character(design$type[1]),
      ranks = vapply(ranks, paste, "", collapse = " ")
    )
  }
}
write.csv(do.call(rbind, rows), gzfile("tidyval/dials/space_filling.csv.gz", compression = 9),
          row.names = FALSE, quote = FALSE)
