// Python's pickle, read as data. Where Python would import or call something, this only notes that it was asked.

export class Imported {
  constructor(readonly name: string) {}
}

export class Called {
  /** A mapping that is filled after it is made, such as an OrderedDict, keeps its items here. */
  readonly items = new Map<unknown, unknown>();

  constructor(
    readonly callee: unknown,
    readonly args: readonly unknown[],
  ) {}
}

/** Something that is stored outside the pickle. */
export class Persistent {
  constructor(readonly id: unknown) {}
}

export const itemsOf = (value: unknown): Map<unknown, unknown> | undefined =>
  value instanceof Called ? value.items : value instanceof Map ? value : undefined;

const STOP = ".";

/** Reads one pickle of protocol 2 to 5, and says where it ended and what it wanted to import. */
export function unpickle(bytes: Buffer, start = 0): { value: unknown; end: number; imports: Set<string> } {
  let at = start;
  let stack: unknown[] = [];
  const marked: unknown[][] = [];
  const memo = new Map<number, unknown>();
  const imports = new Set<string>();

  function take(length: number): Buffer {
    if (length < 0 || at + length > bytes.length) throw new RangeError("The pickle is cut short.");
    at += length;
    return bytes.subarray(at - length, at);
  }
  const whole = (length: number): number => take(length).readUIntLE(0, length);
  const line = (): string =>
    take(bytes.indexOf("\n", at) + 1 - at)
      .toString()
      .trimEnd();
  const push = (value: unknown): unknown => stack.push(value);
  const pop = (count: number): unknown[] => stack.splice(stack.length - count);
  function sinceMark(): unknown[] {
    const items = stack;
    stack = marked.pop() ?? [];
    return items;
  }
  function importName(parts: unknown[]): void {
    imports.add(parts.join("."));
    push(new Imported(parts.join(".")));
  }
  function setItems(items: unknown[]): void {
    for (let i = 0; i < items.length; i += 2) itemsOf(stack.at(-1))?.set(items[i], items[i + 1]);
  }
  function append(items: unknown[]): void {
    for (const item of items) (stack.at(-1) as unknown[]).push(item);
  }
  function call(): void {
    const [callee, args] = pop(2);
    push(new Called(callee, args as unknown[]));
  }
  function long(): void {
    const digits = Buffer.from(take(whole(1))).reverse();
    push(Number(BigInt.asIntN(8 * digits.length, BigInt(`0x0${digits.toString("hex")}`))));
  }

  const opcodes: Readonly<Record<string, () => unknown>> = {
    "\x80": () => take(1), // protocol
    "\x95": () => take(8), // frame
    "(": () => {
      marked.push(stack);
      stack = [];
    },
    N: () => push(null),
    "\x88": () => push(true),
    "\x89": () => push(false),
    K: () => push(whole(1)),
    M: () => push(whole(2)),
    J: () => push(take(4).readInt32LE()),
    "\x8a": long,
    G: () => push(take(8).readDoubleBE()),
    X: () => push(take(whole(4)).toString()),
    T: () => push(take(whole(4)).toString()),
    U: () => push(take(whole(1)).toString()),
    "\x8c": () => push(take(whole(1)).toString()),
    ")": () => push([]),
    "]": () => push([]),
    "}": () => push(new Map()),
    t: () => push(sinceMark()),
    "\x85": () => push(pop(1)),
    "\x86": () => push(pop(2)),
    "\x87": () => push(pop(3)),
    a: () => append(pop(1)),
    e: () => append(sinceMark()),
    s: () => setItems(pop(2)),
    u: () => setItems(sinceMark()),
    q: () => memo.set(whole(1), stack.at(-1)),
    r: () => memo.set(whole(4), stack.at(-1)),
    "\x94": () => memo.set(memo.size, stack.at(-1)),
    h: () => push(memo.get(whole(1))),
    j: () => push(memo.get(whole(4))),
    c: () => importName([line(), line()]),
    "\x93": () => importName(pop(2)),
    R: call,
    "\x81": call,
    b: () => pop(1), // an object's attributes, which no tensor needs
    Q: () => push(new Persistent(stack.pop())),
  };
  for (let opcode = take(1).toString("latin1"); opcode !== STOP; opcode = take(1).toString("latin1")) {
    if (!Object.hasOwn(opcodes, opcode)) throw new RangeError("The pickle has an opcode that PyTorch does not write.");
    opcodes[opcode]();
  }
  return { value: stack.pop(), end: at, imports };
}
