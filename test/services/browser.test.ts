import { chromium } from "playwright-core";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { freePort, fromJsonLines, toJsonLines, workspace } from "../helpers.js";

const TEXT =
  "👩‍⚕️😀 Seen by Dr. Oyelaran.\r\nzork vale 😀 called.\r\n<img src=x onerror=alert(1)><b>bold</b>\r\nLater ZORK  vale left on 03/04/2021.";
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
afterAll(() => browser.close());
const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 30 });

async function open(link) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error));
  page.on("console", (message) => /Content Security/.test(message.text()) && troubles.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === link.origin || troubles.push(request.url()));
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(link.href);
  await page.waitForSelector(".note");
  return {
    page,
    troubles,
    marks: () => page.$$eval("mark", (marks) => marks.map((mark) => `${mark.textContent}=${mark.dataset.label}`)),
    saving: (words) => until(async () => expect(await page.getByLabel("Saving").textContent()).toBe(words)),
    async press(keys) {
      for (const key of keys.split(" ")) await page.keyboard.press(key);
    },
    /** With the real mouse, from inside the first letter to inside the last. */
    async drag(words) {
      const { left, right, y } = await page.evaluate((wanted) => {
        const node = [...document.querySelectorAll(".note [data-at]")].find((piece) =>
          piece.textContent.includes(wanted),
        ).firstChild;
        const range = new Range();
        range.setStart(node, node.data.indexOf(wanted));
        range.setEnd(node, node.data.indexOf(wanted) + wanted.length);
        const box = range.getBoundingClientRect();
        return { left: box.left, right: box.right, y: box.top + box.height / 2 };
      }, words);
      await page.mouse.move(left + 2, y);
      await page.mouse.down();
      await page.mouse.move(right - 8, y);
      await page.mouse.up();
    },
  };
}

async function setUp(notes) {
  const space = workspace({ "notes.jsonl": toJsonLines(notes) });
  const command = ["review", "notes.jsonl", "-o", "out.jsonl", "--port", `${await freePort()}`];
  const stored = () =>
    fromJsonLines(space.read("out.jsonl")).map(({ text, spans }) =>
      spans.map(({ start, end, label }) => `${[...text].slice(start, end).join("")}=${label}`),
    );
  return { ...space, stored, serve: () => space.start(command) };
}

it("corrects a note with emoji and CRLF through a reload, a kill and a second tab, and trains from it", async () => {
  const { serve, stored, run, read } = await setUp([{ id: "a", text: TEXT }]);
  const server = serve();
  const link = await server.link();
  const { page, marks, press, drag, saving, troubles } = await open(link);
  expect([await page.textContent(".note"), await page.locator(".note img, .note b").count()]).toEqual([TEXT, 0]);
  expect(await marks()).toEqual(expect.arrayContaining(["Oyelaran=NAME", "03/04/2021=DATE"]));

  // From the keyboard alone: clear the marks, undo the last, then step to "Oyelaran" and resize it.
  for (const _ of await marks()) await press("j Delete");
  await press("u Escape");
  await press("ArrowRight ArrowDown");
  expect(await page.textContent(".selected")).toBe("zork");
  await press("ArrowLeft ArrowLeft n Comma Comma Period Period Shift+ArrowRight");
  expect(await marks()).toEqual(["Oyelaran.=NAME", "03/04/2021=DATE"]);
  await press("u");
  await drag("zork vale");
  await press("c e");
  await saving("Saved");
  const wanted = ["Oyelaran=NAME", "zork vale=CITY", "ZORK  vale=CITY", "03/04/2021=DATE"];
  expect(stored()).toEqual([wanted]);
  await page.reload();
  await until(async () => expect(await marks()).toEqual(wanted));

  const other = await open(link);
  server.kill("SIGKILL");
  await server.status;
  await drag("called");
  await press("o");
  await saving("Not saved");
  await serve().link();
  await saving("Saved");
  await other.press("k i");
  await other.saving("Saved");
  const merged = ["Oyelaran=NAME", "zork vale=CITY", "called=OTHER", "ZORK  vale=CITY", "03/04/2021=ID"];
  expect([stored(), await other.marks()]).toEqual([[merged], merged]);

  await other.press("v");
  await until(async () =>
    expect(await other.page.textContent(".preview")).toContain("Dr. [NAME].\r\n[CITY] 😀 [OTHER].\r\n<img"),
  );
  await other.press("Enter");
  await other.page.getByText("No note is left on offer").waitFor();
  expect(fromJsonLines(read("out.jsonl"))).toMatchObject([
    { text: TEXT, answer: "accept", spans: [{ start: 18, end: 26 }, { start: 29, end: 38 }, {}, {}, {}] },
  ]);
  expect([...troubles, ...other.troubles]).toEqual([]);

  expect(run(["train", "out.jsonl", "-o", "model"]).status).toBe(0);
  expect(run(["deid", "--model", "model"], TEXT).stdout).toContain("Later [CITY] left");
});

it("skips, goes back, and shows progress by type", async () => {
  const { serve } = await setUp(["ward", "ward", "<i>clinic"].map((type, id) => ({ id, type, text: `Note ${id}.` })));
  const { page, press } = await open(await serve().link());
  const shown = () => page.textContent("main[aria-busy=false] .note");
  const after = async (key) => {
    const before = await shown();
    await press(key);
    await until(async () => expect(await shown()).not.toBe(before));
    return shown();
  };
  const first = await shown();
  await after("x");
  expect(await after("r")).toBe(first);
  await after("Enter");
  await until(async () =>
    expect(await page.getByRole("region", { name: "Progress" }).textContent()).toMatch(
      /1 of 3 accepted.*ward.*<i>clinic/,
    ),
  );
});
