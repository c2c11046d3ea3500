# Keeps a stranger's document from installing, downloading, serving or running shell commands.
# This stops accidents, and is no sandbox.

replace <- function(package, names, by) {
  places <- list(asNamespace(package))
  attached <- paste0("package:", package)
  if (attached %in% search()) places <- c(places, as.environment(attached))
  for (place in places) {
    for (name in intersect(names, names(place))) {
      unlockBinding(name, place)
      assign(name, by, place)
    }
  }
}

when_loaded <- function(package, names, by) {
  setHook(packageEvent(package, "onLoad"), function(...) replace(package, names, by))
}

nothing <- function(...) invisible()
refused <- function(...) stop("A measured document may not use the network or the shell.")

# R's own packages ask the shell for the time zone or the cores, and start a cluster's workers.
for_r_itself <- function(original) {
  force(original)
  function(...) {
    caller <- environmentName(topenv(parent.frame()))
    if (caller %in% c("base", "utils", "parallel", "parallelly")) original(...) else refused()
  }
}

for (name in c("system", "system2", "pipe")) replace("base", name, for_r_itself(get(name)))
replace("base", "url", refused)
replace("utils", c("download.file", "available.packages"), refused)
replace("utils", c("install.packages", "update.packages", "remove.packages"), nothing)
replace("utils", c("browseURL", "View"), nothing)
for (package in c("remotes", "devtools")) {
  when_loaded(package, c("install_github", "install_cran", "install_version"), nothing)
}
# Projects are often shared without their images.
when_loaded("knitr", "include_graphics", nothing)
when_loaded("renv", c("install", "restore", "init", "activate"), nothing)
when_loaded("curl", c("curl", "curl_download", "curl_fetch_memory", "curl_fetch_disk"), refused)
when_loaded("httpuv", "startServer", refused)
when_loaded("processx", "run", refused)
