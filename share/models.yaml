# The model catalogue. docs/kairo/models.md describes the format.
#
# The order of the models is the routing preference. It groups them by vendor and is no ranking:
# copy this file into your KAIRO_SHARE folder and put your own favourites first.
#
# Each reference starts with the main source; the others say in brackets what they add. Besides the
# vendors' own pages and SDKs, facts come from two public catalogues: models.dev, and the model list
# of the LiteLLM package. A size that no source confirms is left out.
version: 1

vendors:
  - {id: anthropic, title: Anthropic, inference: remote, credential_env: ANTHROPIC_API_KEY}
  - {id: openai, title: OpenAI, inference: remote, credential_env: OPENAI_API_KEY}
  - {id: google, title: Google, inference: remote, credential_env: GEMINI_API_KEY}
  - {id: mistral, title: Mistral AI, inference: remote, credential_env: MISTRAL_API_KEY}
  - {id: deepseek, title: DeepSeek, inference: remote, credential_env: DEEPSEEK_API_KEY}
  - {id: ollama, title: Ollama, inference: local}

models:
  - id: claude-opus-5-6
    vendor: anthropic
    native_id: claude-opus-5-6
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1000000
    max_output: 128000
    status: available
    source:
      reference: >-
        https://platform.claude.com/docs/zh-CN/models/opus-5-6/overview ;
        https://docs.sim.ai/models/anthropic/claude-opus-5-6.md (tools, structured_output)
      checked: 2027-01-02
    note: The vendor will not retire it before 2027-12-21.

  - id: claude-sonnet-5-6
    vendor: anthropic
    native_id: claude-sonnet-5-6
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1000000
    max_output: 128000
    status: available
    source:
      reference: >-
        https://platform.claude.com/docs/zh-CN/models/sonnet-5-6/overview.md ;
        https://platform.claude.com/docs/es/models/sonnet-5-6/whats-new-sonnet-5-6 (structured_output)
      checked: 2027-01-02
    note: The vendor warns that a structured output may stop before it matches the schema.

  - id: claude-fable-5-2
    vendor: anthropic
    native_id: claude-fable-5-2
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1000000
    max_output: 128000
    status: available
    source:
      reference: >-
        https://platform.claude.com/docs/zh-CN/models/opus-5-6/overview ;
        litellm 1.115.1 (capabilities)
      checked: 2027-01-02

  - id: claude-haiku-5-5
    vendor: anthropic
    native_id: claude-haiku-5-5
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1000000
    max_output: 128000
    status: available
    source:
      reference: >-
        https://platform.claude.com/docs/zh-CN/models/opus-5-6/overview ;
        litellm 1.115.1 (capabilities)
      checked: 2027-01-02

  - id: claude-haiku-4-5-20251001
    vendor: anthropic
    native_id: claude-haiku-4-5-20251001
    aliases: [claude-haiku-4-5]
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 200000
    max_output: 64000
    status: available
    source:
      reference: >-
        https://github.com/anthropics/skills/blob/9d2f1ae18723/skills/claude-api/shared/models.md ;
        litellm 1.115.1 (capabilities)
      checked: 2027-01-02

  - id: claude-opus-4-5-20251101
    vendor: anthropic
    native_id: claude-opus-4-5-20251101
    aliases: [claude-opus-4-5]
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 200000
    max_output: 64000
    status: deprecated
    retires_on: 2027-01-22
    source:
      reference: >-
        litellm 1.115.1 ;
        anthropic 2.25.0 (lifecycle) ;
        https://github.com/anthropics/skills/blob/9d2f1ae18723/skills/claude-api/shared/models.md (alias)
      checked: 2027-01-02

  - id: claude-3-7-sonnet-20250219
    vendor: anthropic
    native_id: claude-3-7-sonnet-20250219
    capabilities: [text, vision, tools, reasoning]
    context_window: 200000
    max_output: 64000
    status: retired
    retires_on: 2026-02-19
    source:
      reference: >-
        https://github.com/anomalyco/models.dev/blob/f3fc69229967/providers/anthropic/models/claude-3-7-sonnet-20250219.toml ;
        https://github.com/anthropics/skills/blob/9d2f1ae18723/skills/claude-api/shared/models.md (lifecycle)
      checked: 2027-01-02

  - id: gpt-6.3-astra
    vendor: openai
    native_id: gpt-6.3-astra
    capabilities: [text, vision, tools, reasoning, structured_output, audio]
    context_window: 1050000
    max_input: 922000
    max_output: 128000
    status: available
    source:
      reference: >-
        https://developers.openai.com/pt-BR/api/docs/models/gpt-6.3-astra ;
        litellm 1.115.1 (vision, tools, structured_output)
      checked: 2027-01-02
    note: Audio is input only, through the Responses API.

  - id: gpt-6.2-sol
    vendor: openai
    native_id: gpt-6.2-sol
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1050000
    max_input: 922000
    max_output: 128000
    status: available
    source:
      reference: >-
        https://developers.openai.com/api/docs/models ;
        litellm 1.115.1 (max_input, structured_output)
      checked: 2027-01-02

  - id: gpt-6.1-terra
    vendor: openai
    native_id: gpt-6.1-terra
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1050000
    max_input: 922000
    max_output: 128000
    status: available
    source:
      reference: >-
        litellm 1.115.1 ;
        https://developers.openai.com/api/docs/models (id, lifecycle) ;
        https://docs.aws.amazon.com/bedrock/latest/userguide/model-card-openai-gpt-6-1-terra.md (context_window)
      checked: 2027-01-02

  - id: gpt-6-luna
    vendor: openai
    native_id: gpt-6-luna
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1050000
    max_input: 922000
    max_output: 128000
    status: available
    source:
      reference: >-
        litellm 1.115.1 ;
        https://developers.openai.com/api/docs/models (lifecycle) ;
        https://vercel.com/ai-gateway/models/openai/gpt-6-luna.md (context_window)
      checked: 2027-01-02

  - id: text-embedding-3-large
    vendor: openai
    native_id: text-embedding-3-large
    capabilities: [embedding]
    context_window: 8191
    status: available
    source:
      reference: litellm 1.115.1
      checked: 2027-01-02

  - id: gpt-4.1
    vendor: openai
    native_id: gpt-4.1
    capabilities: [text, vision, tools, structured_output]
    context_window: 1047576
    max_output: 32768
    status: deprecated
    retires_on: 2027-01-14
    source:
      reference: >-
        https://github.com/anomalyco/models.dev/blob/f3fc69229967/providers/openai/models/gpt-4.1.toml ;
        litellm 1.115.1 (date) ;
        https://dev.to/importstatic/every-openai-model-shutdown-date-until-january-2027-and-what-replaces-it-1dfk (date is a shutdown)
      checked: 2027-01-02
    note: The retirement date comes from third parties, not from the vendor's own page.

  - id: gpt-5
    vendor: openai
    native_id: gpt-5
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 400000
    max_input: 272000
    max_output: 128000
    status: retired
    retires_on: 2026-12-11
    source:
      reference: >-
        https://github.com/anomalyco/models.dev/blob/f3fc69229967/models/openai/gpt-5.toml ;
        https://developers.openai.com/api/docs/deprecations (date)
      checked: 2027-01-02
    note: The announced shutdown date has passed.

  - id: gemini-4-carbon
    vendor: google
    native_id: gemini-4-carbon
    capabilities: [text, vision, tools, reasoning, structured_output, audio]
    context_window: 1048576
    max_output: 65536
    status: available
    source:
      reference: >-
        https://github.com/anomalyco/models.dev/blob/d6e550727543/models/google/gemini-4-carbon.toml ;
        litellm 1.115.1 (structured_output)
      checked: 2027-01-02
    note: Sources differ on max_output; this is the lower, per-request figure.

  - id: gemini-4-hydrogen
    vendor: google
    native_id: gemini-4-hydrogen
    capabilities: [text, vision, tools, reasoning, structured_output, audio]
    context_window: 1048576
    max_output: 65536
    status: available
    source:
      reference: >-
        https://github.com/anomalyco/models.dev/blob/05298d0b9674/models/google/gemini-4-hydrogen.toml ;
        litellm 1.115.1 (structured_output)
      checked: 2027-01-02
    note: Sources differ on max_output; this is the lower, per-request figure.

  - id: gemini-3.8-flash
    vendor: google
    native_id: gemini-3.8-flash
    capabilities: [text, vision, tools, reasoning, structured_output, audio]
    context_window: 1048576
    max_output: 65536
    status: available
    source:
      reference: litellm 1.115.1
      checked: 2027-01-02

  - id: gemini-3.5-flash-lite
    vendor: google
    native_id: gemini-3.5-flash-lite
    capabilities: [text, vision, tools, reasoning, structured_output, audio]
    context_window: 1048576
    max_output: 65536
    status: available
    source:
      reference: litellm 1.115.1
      checked: 2027-01-02

  - id: gemini-embedding-2
    vendor: google
    native_id: gemini-embedding-2
    capabilities: [embedding]
    context_window: 8192
    status: available
    source:
      reference: litellm 1.115.1
      checked: 2027-01-02
    note: Also embeds images and audio. It cannot chat about them, so those capabilities are left off.

  - id: mistral-large-4
    vendor: mistral
    native_id: mistral-large-4
    aliases: [mistral-large-4-0]
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1048576
    status: preview
    source:
      reference: >-
        https://github.com/mistralai/platform-docs-public/blob/2175369b7a17/src/schema/models/models/mistral-large-4-0.ts ;
        litellm 1.115.1 (exact context)
      checked: 2027-01-02
    note: A public preview when last seen.

  - id: mistral-small-2603
    vendor: mistral
    native_id: mistral-small-2603
    aliases: [mistral-small-latest]
    capabilities: [text, vision, tools, structured_output]
    context_window: 262144
    status: available
    source:
      reference: >-
        https://github.com/mistralai/platform-docs-public/blob/222f4ba9114f/src/schema/models/models/mistral-small-4-0-26-03.ts ;
        litellm 1.115.1 (exact context)
      checked: 2027-01-02
    note: LiteLLM also lists reasoning; the vendor does not.

  - id: voxtral-small-2507
    vendor: mistral
    native_id: voxtral-small-2507
    aliases: [voxtral-small-latest]
    capabilities: [text, tools, structured_output, audio]
    context_window: 32768
    status: available
    source:
      reference: >-
        https://github.com/mistralai/platform-docs-public/blob/222f4ba9114f/src/schema/models/models/voxtral-small-25-07.ts ;
        litellm 1.115.1 (exact context)
      checked: 2027-01-02

  - id: mistral-embed-2312
    vendor: mistral
    native_id: mistral-embed-2312
    aliases: [mistral-embed]
    capabilities: [embedding]
    context_window: 8192
    status: available
    source:
      reference: >-
        https://github.com/mistralai/platform-docs-public/blob/222f4ba9114f/src/schema/models/models/mistral-embed-23-12.ts ;
        litellm 1.115.1 (exact context)
      checked: 2027-01-02

  - id: mistral-large-2411
    vendor: mistral
    native_id: mistral-large-2411
    capabilities: [text, tools, structured_output]
    context_window: 128000
    status: retired
    retires_on: 2026-05-31
    source:
      reference: >-
        https://github.com/mistralai/platform-docs-public/blob/222f4ba9114f/src/schema/models/models/mistral-large-2-1-24-11.ts ;
        https://docs.mistral.ai/llms/models/mistral-large-2-1-24-11/llms.txt
      checked: 2027-01-02
    note: The vendor writes 128k; this is the lower reading.

  - id: deepseek-flash
    vendor: deepseek
    native_id: deepseek-flash
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 1048576
    max_output: 393216
    status: available
    source:
      reference: >-
        https://github.com/anomalyco/models.dev/blob/16aff270b0c7/providers/deepseek/models/deepseek-flash.toml ;
        litellm 1.115.1 (vision)
      checked: 2027-01-02
    note: >-
      The id floats to newer models. LiteLLM gives a context of 1000000. structured_output may be JSON
      mode only.

  - id: deepseek-v4-pro
    vendor: deepseek
    native_id: deepseek-v4-pro
    capabilities: [text, tools, reasoning, structured_output]
    context_window: 1000000
    max_output: 384000
    status: available
    source:
      reference: >-
        https://github.com/anomalyco/models.dev/blob/f3fc69229967/providers/deepseek/models/deepseek-v4-pro.toml ;
        litellm 1.115.1 (agrees on capabilities)
      checked: 2027-01-02
    note: Sources differ on max_output; this is the lower figure. structured_output may be JSON mode only.

  - id: gpt-oss:20b
    vendor: ollama
    native_id: gpt-oss:20b
    capabilities: [text, tools, reasoning, structured_output]
    context_window: 131072
    status: available
    source:
      reference: >-
        https://github.com/ollama/ollama/blob/fb3076099687/cmd/launch/models.go ;
        https://github.com/ollama/ollama/tree/fb3076099687/docs/capabilities ;
        https://github.com/anomalyco/models.dev/blob/f3fc69229967/providers/ollama-cloud/models/gpt-oss:20b.toml (tools)
      checked: 2027-01-02
    note: >-
      This is the model's context size. A local server is often set far lower (4k, 32k or 256k, by its
      video memory), so check yours.

  - id: gemma4:31b
    vendor: ollama
    native_id: gemma4:31b
    capabilities: [text, vision, tools, reasoning, structured_output]
    context_window: 262144
    status: available
    source:
      reference: >-
        https://github.com/ollama/ollama/blob/fb3076099687/cmd/launch/models.go ;
        https://github.com/ollama/ollama/tree/fb3076099687/docs/capabilities ;
        https://github.com/anomalyco/models.dev/blob/f3fc69229967/providers/ollama-cloud/models/gemma4:31b.toml (tools, reasoning)
      checked: 2027-01-02
    note: >-
      This is the model's context size. A local server is often set far lower (4k, 32k or 256k, by its
      video memory), so check yours.

  - id: embeddinggemma
    vendor: ollama
    native_id: embeddinggemma
    capabilities: [embedding]
    context_window: 2000
    status: available
    source:
      reference: >-
        https://github.com/ollama/ollama/blob/fb3076099687/docs/capabilities/embeddings.mdx ;
        https://ai.google.dev/gemma/docs/embeddinggemma (context)
      checked: 2027-01-02
    note: Google writes 2K; this is the lower reading. A local server may be set lower still.
