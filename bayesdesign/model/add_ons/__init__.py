"""Add-ons: habits that extend any model, as a response extends any learner. A scenario lists them under ``with``."""

from bayesdesign.model.add_ons.contaminants import CONTAMINANTS
from bayesdesign.model.add_ons.forgetting import FORGETTING
from bayesdesign.model.add_ons.habituation import HABITUATION
from bayesdesign.model.add_ons.lapse import LAPSE
from bayesdesign.model.add_ons.loss_aversion import LOSS_AVERSION
from bayesdesign.model.add_ons.perseveration import KERNEL, STICKINESS
from bayesdesign.model.add_ons.preference import PREFERENCES

# In the order in which they are applied. Forgetting comes first, so that it leaves the traces of choices alone.
ADD_ONS = {
    add_on.name: add_on
    for add_on in (FORGETTING, LOSS_AVERSION, STICKINESS, KERNEL, *PREFERENCES, LAPSE, CONTAMINANTS, HABITUATION)
}

# The usual rival explanations of a finding. The kernel stands for perseveration, whether gradual or not.
RIVALS = (KERNEL.name, FORGETTING.name, LAPSE.name, CONTAMINANTS.name, HABITUATION.name)
