# The scenario as it was run, with every default written out.
format: 1
title: A stored run
seed: 1
models:
  rw:
    response: gaussian
    sampling:
      alpha: {dist: Uniform, lower: 0.0, upper: 1.0}
      w0: 0.0
      intercept: 0.0
      slope: 1.0
      sd: {dist: Uniform, lower: 0.05, upper: 0.5}
    fitting:
      alpha: {dist: Uniform, lower: 0.0, upper: 1.0}
      w0: {dist: TruncatedNormal, mu: 0.0, sigma: 0.5, lower: -10.0, upper: 10.0}
      intercept: {dist: TruncatedNormal, mu: 0.0, sigma: 2.0, lower: -10.0, upper: 10.0}
      slope: {dist: TruncatedNormal, mu: 1.0, sigma: 1.0, lower: -10.0, upper: 10.0}
      sd: {dist: TruncatedNormal, mu: 0.0, sigma: 1.0, lower: 0.001, upper: 10.0}
    use: rw
  none:
    response: gaussian
    sampling:
      intercept: {dist: Uniform, lower: 0.0, upper: 1.0}
      slope: 0.0
      sd: {dist: Uniform, lower: 0.05, upper: 0.5}
    fitting:
      intercept: {dist: TruncatedNormal, mu: 0.0, sigma: 2.0, lower: -10.0, upper: 10.0}
      slope: 0.0
      sd: {dist: TruncatedNormal, mu: 0.0, sigma: 1.0, lower: 0.001, upper: 10.0}
    use: baseline_gaussian
analysis: {method: mle, evidence: bic, pooling: none, draws: 1000, tune: 1000, chains: 4, target_accept: 0.9}
measurement: {score: all, missed: 0.0, dropout: 0.0}
simulations: 20
goals:
  selection: {type: model_selection, rule: random_effects, threshold: 0.95}
  recovery:
    model: rw
    sampling: {}
    parameter: alpha
    type: internal_correlation
    participants: 3
    threshold: 0.5
designs:
  short: {notation: 6A+/6A-}
  reversal: {notation: 8A+ | 8A-}
robustness: {}
