"""What a model is: parameters, priors, trials and response distributions."""
