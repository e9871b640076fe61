// A download as a `File`. In Node a large one goes to disk, where a browser puts large blobs by itself.
interface Handle {
  fd: number;
  appendFile(data: Uint8Array): Promise<void>;
  close(): Promise<void>;
}

interface Node {
  platform: string;
  getBuiltinModule?(name: "os"): { tmpdir(): string };
  getBuiltinModule?(name: "fs"): {
    existsSync(path: string): boolean;
    openAsBlob?(path: string): Promise<Blob>;
    promises: { open(path: string, flags: string, mode: number): Promise<Handle>; unlink(path: string): Promise<void> };
  };
}

export const IN_MEMORY = 10 * 2 ** 20;
export const node = (globalThis as { process?: Node }).process;

const closer = new FinalizationRegistry((handle: Handle) => void handle.close());

export async function gather(
  chunks: AsyncIterable<Uint8Array<ArrayBuffer>>,
  name: string,
  type: string,
): Promise<File> {
  const held = [];
  let size = 0;
  let handle: Handle | undefined;
  try {
    for await (const chunk of chunks) {
      held.push(chunk);
      if (size <= IN_MEMORY && (size += chunk.length) > IN_MEMORY) handle = await namelessFile();
      for (const piece of handle ? held.splice(0) : []) await handle?.appendFile(piece);
    }
    const onDisk = handle && (await node?.getBuiltinModule?.("fs").openAsBlob?.(`/proc/self/fd/${handle.fd}`));
    if (!onDisk) return new File(held, name, { type });
    const file = new File([onDisk], name, { type });
    closer.register(file, handle as Handle);
    return keptByItsParts(file);
  } catch (error) {
    await handle?.close();
    throw error;
  }
}

/** Without a name, it outlives no process. A blob needs a path, which only Linux has for such a file. */
async function namelessFile() {
  const [fs, os] = [node?.getBuiltinModule?.("fs"), node?.getBuiltinModule?.("os")];
  if (!os || !fs?.openAsBlob || !fs.existsSync("/proc/self/fd")) return undefined;
  const path = `${os.tmpdir()}/${crypto.randomUUID()}`;
  // Where nothing can be written, as in a read-only container, memory has to do.
  const handle = await fs.promises.open(path, "wx+", 0o600).catch(() => undefined);
  if (handle) await fs.promises.unlink(path);
  return handle;
}

const owners: WeakMap<object, Blob> = new WeakMap();

/** The file on disk is closed with its `File`, so a slice, a stream or a pending read must keep that alive. */
function keptByItsParts<T extends Blob>(blob: T) {
  for (const method of ["slice", "stream", "arrayBuffer", "bytes", "text"]) {
    const own = Reflect.get(blob, method) as (...given: unknown[]) => object;
    const value = (...given: unknown[]) => {
      const part = own.apply(blob, given);
      owners.set(part, blob);
      return part instanceof Blob ? keptByItsParts(part) : part;
    };
    if (own !== undefined) Object.defineProperty(blob, method, { value });
  }
  return blob;
}
