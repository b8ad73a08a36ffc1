"""One module for each application, with a class `Site`."""
