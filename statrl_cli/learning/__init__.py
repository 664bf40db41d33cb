"""What a builder is given, and what a learner declares and gives back."""
