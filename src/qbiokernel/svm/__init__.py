"""Support vector machines that never hold an n × n matrix."""
