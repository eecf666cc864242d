# Each exported function and S3 method, with its arguments. A version's record in released/ is
# written once, by write.csv(interface(), file, row.names = FALSE).
interface <- function() {
  namespace <- asNamespace("sparsesvr")
  exports <- sort(getNamespaceExports(namespace))
  methods <- getNamespaceInfo(namespace, "S3methods")
  methods <- methods[!methods[, 1] %in% ls(namespace) | methods[, 1] %in% exports, ]
  functions <- mget(c(exports, unlist(methods[, 3])), namespace)
  data.frame(
    name = c(exports, paste(methods[, 1], methods[, 2], sep = ".")),
    arguments = vapply(functions, function(f) toString(names(formals(f))), "", USE.NAMES = FALSE)
  )
}
