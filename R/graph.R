gpu_graph <- function(expr) {
  require_code(substitute(expr))
  graph_function(.Call(C_graph_record, between_marks(expr)))
}

# Not inside gpu_graph(), where the closure would keep the value of `expr` alive.
graph_function <- function(graph) {
  replay <- function(.stream = NULL) invisible(.Call(C_graph_replay, graph, .stream))
  structure(replay, cudr_handle = graph, class = c("gpu_graph", "cudr_handle", "function"))
}
