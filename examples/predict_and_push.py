"""Train, forecast, and push to a private repository: `python predict_and_push.py OWNER/NAME [CONFIG]`."""

import sys

from transformers import pipeline

from amendpp.experiments import train
from amendpp.hub import push

train("runs/forecaster", config=sys.argv[2] if len(sys.argv) > 2 else "demo")
forecast = pipeline("amendment-risk", model="runs/forecaster")
draft = {"eligibility_criteria": "Inclusion criteria:\n- Age 18 to 65 years\n- Asthma", "phases": "Phase 2"}
print(f"Risk: {forecast(draft)['risk']:.0%}")
print(push("runs/forecaster", sys.argv[1]))
