"""Policy gradients: parametric policies, and the methods that ascend them."""
