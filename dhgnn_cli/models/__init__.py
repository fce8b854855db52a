"""DHGNN and the models it is compared with."""
