# Each key names a need, in the words of `kairo models route`. A prompt picks one with `model_policy_key`.
general: {require: [text]}
structured: {require: [text, structured_output]}
