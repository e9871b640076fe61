// The workshop's client as its users write it. It is compiled strictly, then run in Node and in a browser.
import { Client, InvalidInput, TooHot, UnexpectedResponse, type Shape, type Tree } from "./index.js";

function check(actual: unknown, expected: unknown): void {
  const [got, wanted] = [actual, expected].map((value) =>
    JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? `${item}n` : item)),
  );
  if (got !== wanted) throw new Error(`expected ${wanted}, got ${got}`);
}

async function failure<Kind>(kind: new (...details: never[]) => Kind, call: Promise<unknown>): Promise<Kind> {
  const outcome = await call.catch((error: unknown) => error);
  if (outcome instanceof kind) return outcome;
  throw new Error(`expected ${kind.name}, got ${String(outcome)}`);
}

const everyByte = Uint8Array.from({ length: 70_000 }, (_, index) => index);
const area = (shape: Shape): number => (shape.kind === "circle" ? 3 * shape.radius ** 2 : shape.side ** 2);
const depth = (tree: Tree): number => 1 + Math.max(0, ...tree.children.map(depth));

export const cases: Record<string, (client: Client) => Promise<void>> = {
  async bytes(client) {
    const { blob } = await client.echo.values({ blob: everyByte });
    check([blob instanceof Uint8Array, blob?.join()], [true, everyByte.join()]);
  },

  async dates(client) {
    const { moment } = await client.echo.values({ moment: new Date(Date.UTC(2027, 1, 28, 1, 2, 3)) });
    check(moment, "2027-02-28T01:02:03Z");
    await failure(InvalidInput, client.echo.values({ moment: new Date(NaN) }));
  },

  async undefinedIsAbsent(client) {
    check(await client.echo.patch({ name: "n", text: undefined, maybe: null }), ["maybe", "name"]);
  },

  async unionsNarrowAndDefaultsAreThere(client) {
    const { shape, tree } = await client.echo.values({
      shape: { kind: "square", side: 3 },
      tree: { label: "a", children: [{ label: "b" }] },
    });
    check([area(shape!), depth(tree!)], [9, 2]);
  },

  async anIntegerIsNeverRounded(client) {
    const sent = await failure(InvalidInput, client.echo.values({ count: 2 ** 53 + 2 }));
    check(sent.errors[0]?.field, "count");
    // @ts-expect-error Only a field with `format: int64` is typed to take a bigint.
    const read = await failure(UnexpectedResponse, client.echo.values({ count: 2n ** 53n + 1n }));
    check([read.message.includes("count: 9007199254740993 is too large"), read.body], [true, { count: 2n ** 53n + 1n }]);
    check(await client.echo.values({ wide: 2n ** 63n - 1n }), { wide: 2n ** 63n - 1n });
    check(await client.echo.values({ wide: 5n }), { wide: 5 });
  },

  async whatJsonWouldChangeIsRefused(client) {
    for (const anything of [NaN, [Infinity], new Map([["a", 1]]), { nested: new Set([1]) }]) {
      await failure(InvalidInput, client.echo.values({ anything }));
    }
  },

  async files(client) {
    const file = new File([everyByte], 'é "漢" 100%.bin', { type: "image/png" });
    check(await client.files.put({ key: "ts", content: file }), { name: file.name, media_type: file.type, size: file.size });
    const back = await client.files.get({ key: "ts" });
    check([back.name, back.type, new Uint8Array(await back.arrayBuffer()).join()], [file.name, file.type, everyByte.join()]);
  },

  async multipart(client) {
    const files = [new File(["a\n"], 'é "漢" 100%.txt', { type: "text/plain" }), new Blob([])];
    check(await client.files.attach({ title: "a\nb", files }), {
      title: "a\nb",
      files: [
        { name: 'é "漢" 100%.txt', media_type: "text/plain", data: "YQo=" },
        { name: "file", media_type: "application/octet-stream", data: "" },
      ],
    });
  },

  async pages(client) {
    check(await client.count.pages.list({ to: 3, limit: 1 }), { items: [{ side: 0 }], next_cursor: "1" });
    const sides = [];
    for await (const { side } of client.count.pages.list({ to: 3, limit: 2 })) sides.push(side);
    check(sides, [0, 1, 2]);
  },

  async leavingAStreamStopsTheHandler(client) {
    for await (const number of client.count.events()) if (number === 3) break;
    while (await client.count.running()) await new Promise((resolve) => setTimeout(resolve, 10));
  },

  async aSignalEndsACall(client) {
    const controller = new AbortController();
    const reading = async () => {
      for await (const _ of client.count.lines({}, { signal: controller.signal })) controller.abort(new RangeError());
    };
    await failure(RangeError, reading());
    await failure(RangeError, client.count.running({}, { signal: controller.signal }));
  },

  async errorsAreTyped(client) {
    const degrees: number = (await failure(TooHot, client.bench.fail({ how: "declared" }))).fields.degrees;
    check(degrees, 90);
  },
};

export function mistakesThatDoNotCompile(client: Client): unknown[] {
  return [
    // @ts-expect-error A required field is missing.
    client.echo.patch({}),
    // @ts-expect-error It may be absent, but not null.
    client.echo.patch({ name: "n", text: null }),
    // @ts-expect-error Not one of the enum's values.
    client.echo.values({ answer: "MAYBE" }),
    // @ts-expect-error The other variant's field.
    client.echo.values({ shape: { kind: "circle", side: 1 } }),
    // @ts-expect-error It takes no input.
    client.bench.clear({ all: true }),
    // @ts-expect-error It is not offered over HTTP.
    client.bench.local(),
  ];
}

export async function run(url: string): Promise<string[]> {
  const client = new Client({ url, token: async () => "master" });
  const outcomes = [];
  for (const [name, test] of Object.entries(cases)) {
    outcomes.push(await test(client).then(() => "ok", (error: unknown) => `${name}: ${String(error)}`));
  }
  return outcomes;
}
