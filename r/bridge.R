# The R side of the bridge. The worker sources this file once and calls `run` for each request.

# Evaluate code in a fresh environment, and leave no package attached for the next request.
run <- function(code, inputs) {
  attached <- search()
  on.exit(for (name in setdiff(search(), attached)) {
    suppressWarnings(detach(name, character.only = TRUE, force = TRUE))
  })
  scope <- list2env(inputs, parent = globalenv())
  warnings <- character()
  keep_warning <- function(condition) {
    warnings <<- c(warnings, conditionMessage(condition))
    tryInvokeRestart("muffleWarning")
  }
  reply <- tryCatch(
    withCallingHandlers(
      list(value = eval(parse(text = code, encoding = "UTF-8"), scope)),
      warning = keep_warning,
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    error = function(condition) list(error = conditionMessage(condition))
  )
  c(reply, list(warnings = as.list(warnings), packages = versions(setdiff(search(), attached))))
}

versions <- function(attached) {
  names <- sort(sub("^package:", "", grep("^package:", attached, value = TRUE)))
  found <- lapply(setNames(nm = names), function(name) as.character(packageVersion(name)))
  c(list(R = as.character(getRversion())), found)
}
