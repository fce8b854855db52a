"""The methods that are not one network: trees, votes, and the stack that blends them."""
