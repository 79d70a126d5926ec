# The sampling prior is the pilot's estimated population.
description: m, as estimated from 3 pilot participants
learner: q
response: softmax
sampling:
  alpha: {dist: LogitNormal, mu: 0.36206, sigma: 1.444, lower: 0.0, upper: 1.0}
  q0: 0.5
  beta: {dist: LogitNormal, mu: -2.8611, sigma: 0.9742, lower: 0.0, upper: 100.0}
correlations:
  alpha: {beta: 0.066}
fitting:
  alpha: {dist: Uniform, lower: 0.0, upper: 1.0}
  q0: 0.5
  beta: {dist: TruncatedNormal, mu: 0.0, sigma: 10.0, lower: 0.0, upper: 100.0}
