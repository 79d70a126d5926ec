title: Which classic paradigm tells the three families of models apart?
seed: 1

models:
  rw: {use: rw}
  krw: {use: krw}
  rwph_va: {use: rwph_va}

simulations: 500

goals:
  selection: {type: model_selection}

designs:  # `bayesdesign list` shows each one's notation
  blocking: {paradigm: blocking}
  backward_blocking: {paradigm: backward_blocking}
  overshadowing: {paradigm: overshadowing}
  conditioned_inhibition: {paradigm: conditioned_inhibition}
  latent_inhibition: {paradigm: latent_inhibition}
  extinction: {paradigm: extinction}
  differential_conditioning: {paradigm: differential_conditioning}
  reversal: {paradigm: reversal}
