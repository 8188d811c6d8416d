"""One module for each family of constructs. All are pure functions of the stored outputs."""
