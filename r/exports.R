# Writes r/exports.json, the functions of the R packages that tidyval mirrors, for the manual's
# table of names. Run it from the repository's root. A name counts for the first package that has it.
packages <- c(
  "rsample", "recipes", "parsnip", "workflows", "tailor", "dials", "yardstick", "tune", "finetune",
  "workflowsets", "hardhat", "generics", "caret", "tidyselect", "readr", "stats", "utils", "base",
  "tidyr", "dplyr", "ggplot2", "scales"
)
own_functions <- function(package) {
  names <- sort(grep("^[A-Za-z][A-Za-z0-9._]*$", getNamespaceExports(package), value = TRUE))
  is_own <- function(name) {
    value <- getExportedValue(package, name)
    is.function(value) && exists(name, asNamespace(package), inherits = FALSE)
  }
  paste(Filter(is_own, names), collapse = " ")
}
jsonlite::write_json(
  sapply(packages, own_functions, simplify = FALSE), "r/exports.json",
  auto_unbox = TRUE, pretty = TRUE
)
