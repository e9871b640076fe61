import { root } from "../core/connect.js";
import { description } from "../core/description.js";
import { Problem } from "../core/problem.js";
import { signedIn } from "../core/session.js";
import { inputType, withWholeNumbers, withoutSecrets } from "../core/types.js";
import { problemView } from "../results/problem.js";
import { textBlock } from "../results/text.js";
import { fill, h } from "../ui/dom.js";
import { openDialog } from "../ui/overlays.js";
import { switcher } from "../ui/parts.js";
import { python, typescript } from "./code.js";
import { cli, curl } from "./shell.js";

const WRITERS = { CLI: cli, curl, Python: python, TypeScript: typescript };

export function showSnippets(capability, given) {
  let hidden = false;
  const type = inputType(capability);
  const input = withoutSecrets(
    type,
    withWholeNumbers(type, given),
    (field) => ((hidden = true), `<${field.name}>`),
  );
  const token = (signedIn() || capability.access !== "public") && `${description.service.env_prefix}_TOKEN`;
  const code = h("div");
  const languages = Object.keys(WRITERS).filter((name) => name !== "CLI" || !capability.no_cli);
  const choice = switcher("Language", languages, (name) => {
    try {
      fill(code, textBlock(WRITERS[name](capability, input, { url: root.slice(0, -1), token })));
    } catch (error) {
      fill(code, problemView(Problem.of(error)));
    }
  });
  openDialog(
    "wide",
    "Copy as code",
    choice,
    code,
    hidden && h("p.field-notes", "Secrets are left out: replace each <name> with its value."),
  );
}
