"""What can be found wrong with a flow before anything is paid for."""
