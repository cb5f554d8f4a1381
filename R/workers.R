gpu_spread <- function(cluster) {
  if (!inherits(cluster, "cluster")) {
    refuse_argument("`cluster` must be a cluster, such as parallel::makeCluster() makes.")
  }
  machines <- unlist(parallel::clusterCall(cluster, worker_machine))
  turns <- stats::ave(seq_along(machines), machines, FUN = seq_along) - 1L
  invisible(unlist(parallel::clusterApply(cluster, turns, take_device_in_turn)))
}

worker_machine <- function() Sys.info()[["nodename"]]

take_device_in_turn <- function(turn) {
  device <- turn %% nrow(gpu_devices())
  gpu_use(device)
  device
}
