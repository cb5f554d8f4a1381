# What the compiler asks about the package Matrix, which is loaded wherever these are called.

# `generic` is a generic function, or the name of one.
is_method_of_matrix <- function(generic, classes) {
  home <- asNamespace("Matrix")
  if (is.character(generic)) generic <- methods::getGeneric(generic, where = home)
  if (is.null(generic)) return(FALSE)
  arguments <- generic@signature
  signature <- c(classes, rep("missing", length(arguments)))[seq_along(arguments)]
  method <- methods::selectMethod(generic@generic, signature, optional = TRUE, fdef = generic)
  if (is.function(method) && !is.primitive(method)) {
    return(identical(topenv(environment(method)), home))
  }
  length(generic@group) == 1L && is_method_of_matrix(generic@group[[1L]], classes)
}

is_matrix_diagonal <- function(f) isNamespaceLoaded("Matrix") && identical(f, Matrix::Diagonal)

# With no initializer and no check of validity, which would read the slots.
new_matrix_object <- function(class) {
  definition <- methods::getClassDef(class, where = asNamespace("Matrix"))
  `attr<-`(definition@prototype, "class", definition@className)
}
