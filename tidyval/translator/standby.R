# The R side of standby.py. Steps have numbers, and may run here long after their turn.

made <- list()
settings <- list()
before <- list()
displaced <- list()
EARLIER <- "tidyval:earlier"

variables <- function() {
  found <- as.list(globalenv(), all.names = TRUE)
  found[names(found) != ".Random.seed"]
}

places <- function() lapply(seq_along(search())[-1], as.environment)

note_settings <- function(step) {
  settings[[step]] <<- list(places = places(), options = options("contrasts", "na.action"))
}

keep <- function(step, values) {
  made[[step]] <<- .objects$revived(values)
  NULL
}

# Give each variable the value that its maker left, or none if it then had none.
bind <- function(makers) {
  for (name in names(makers)) {
    left <- made[[makers[[name]]]]
    if (name %in% names(left)) {
      assign(name, left[[name]], globalenv())
    } else if (exists(name, globalenv(), inherits = FALSE)) {
      rm(list = name, envir = globalenv())
    }
  }
}

# Let the names mean what they did before later packages masked them.
go_back <- function(step, names) {
  home <- function(name, among) Find(function(place) exists(name, place, inherits = FALSE), among)
  now <- places()
  masked <- list()
  for (name in names) {
    then <- home(name, settings[[step]]$places)
    if (!is.null(then) && !identical(then, home(name, now))) masked[name] <- list(then[[name]])
  }
  attach(masked, name = EARLIER, warn.conflicts = FALSE)
  displaced <<- options(settings[[step]]$options)
}

# A model may look up its data again, as `update` does, in a statement that does not name them.
bind_others <- function(step) {
  numbers <- as.integer(names(made))
  for (number in sort(numbers[numbers < as.integer(step)])) {
    list2env(made[[as.character(number)]], globalenv())
  }
}

begin <- function(step, makers, earlier, names) {
  bind_others(step)
  bind(makers)
  if (!is.null(earlier)) go_back(earlier, unlist(names))
  before <<- variables()
  NULL
}

# Keep what the step made. The value has those names, and the working directory.
end <- function(step, writes, sets_up) {
  if (EARLIER %in% search()) {
    detach(EARLIER, character.only = TRUE)
    options(displaced)
  }
  if (sets_up) note_settings(step)
  now <- variables()
  is_new <- function(name) !name %in% names(before) || !identical(before[[name]], now[[name]])
  written <- Filter(function(name) name %in% writes || is_new(name), as.character(names(now)))
  if (length(written) > 0) made[[step]] <<- now[written]
  list(names = as.list(written), folder = getwd())
}

is_plain_vector <- function(x) {
  classes <- c("factor", "ordered", "Date", "POSIXct", "POSIXt")
  typeof(x) %in% c("logical", "integer", "double", "character") && !isS4(x) && is.null(dim(x)) &&
    all(oldClass(x) %in% classes) && !anyNA(levels(x)) && is.null(attr(x, "contrasts"))
}

is_plain_frame <- function(x) {
  classes <- c("spec_tbl_df", "tbl_df", "tbl", "data.frame")
  is.data.frame(x) && all(class(x) %in% classes) && all(vapply(x, is_plain_vector, NA)) &&
    !anyDuplicated(names(x)) && all(nzchar(names(x)))
}

# A list of the value and any row names, if Python has a form that means the same.
for_python <- function(step, name, vectors) {
  x <- made[[step]][[name]]
  is_vector <- vectors && is_plain_vector(x) && is.null(names(x)) && !(length(x) == 1 && is.na(x))
  is_resampled <- .objects$is_resampling(x) &&
    is_plain_frame((if (is.data.frame(x)) x$splits[[1]] else x)$data)
  if (is_plain_frame(x) && .row_names_info(x) > 0) return(list(x, list2DF(list(name = attr(x, "row.names")))))
  if (is_vector || is_resampled || is_plain_frame(x)) list(x) else list()
}

note_settings("start")
