# One line for each of the `wanted` functions in the `packages`, and for its methods for `classes`:
# package, version, name and arguments. A default is [] if absent, and "computed" if no constant.
is_constant <- function(x) {
  is.atomic(x) || is.null(x) || (is.call(x) && as.character(x[[1]])[1] %in%
    c("c", "-", "/", "exp", "(") && all(vapply(as.list(x)[-1], is_constant, TRUE)))
}
default_of <- function(default) {
  if (identical(default, quote(expr = ))) return(list())
  if (is_constant(default)) list(as.list(unname(eval(default)))) else "computed"
}
lines <- character()
for (package in packages) {
  space <- suppressMessages(asNamespace(package))
  exported <- getNamespaceExports(space)
  named <- exported[gsub(".", "_", exported, fixed = TRUE) %in% wanted]
  methods <- intersect(outer(union(named, generics), classes, paste, sep = "."), ls(space))
  for (name in sort(union(named, methods), method = "radix")) {
    found <- get(name, space)
    if (!is.function(found)) next
    home <- if (is.primitive(found)) "base" else environmentName(topenv(environment(found)))
    if (home != package && home %in% packages) next
    defaults <- lapply(as.list(formals(args(found))), default_of)
    arguments <- jsonlite::toJSON(defaults, auto_unbox = TRUE, digits = NA, na = "string")
    lines <- c(lines, paste(package, packageDescription(package)$Version, name, arguments))
  }
}
lines
