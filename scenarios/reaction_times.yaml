title: How many trials do reaction times save in measuring a learning rate?
seed: 1

# People follow the diffusion model. Their choices alone follow a softmax, so both fits are of a true model.
models:
  diffusion:
    use: rw_diffusion
    sampling:
      alpha: {dist: Uniform, lower: 0.1, upper: 0.7}
      beta: {dist: Uniform, lower: 1.5, upper: 4}
      boundary: {dist: Uniform, lower: 1, upper: 2}
      non_decision: {dist: Uniform, lower: 0.2, upper: 0.4}
  softmax: {use: rw_softmax}

simulations: 4000

goals:
  with_times: {type: estimation_error, model: diffusion, parameter: alpha, loss: absolute}
  choices_only: {type: estimation_error, model: diffusion, fit_with: softmax, parameter: alpha, loss: absolute}

designs:
  reversing:
    bandit:
      stages:
        - {trials: 120, p_reward: [0.8, 0.2], reverse_every: 20}

sweep:
  grid: {trials: [100, 120, 140, 160, 180, 200, 220, 240, 260, 280]}
  target: 0.06
