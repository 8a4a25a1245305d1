"""MapReduce: the driver, the map and reduce tasks, and the budget that bounds them."""
