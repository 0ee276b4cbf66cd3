import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { BIN, fromJsonLines, toJsonLines, workspace } from "./helpers.js";

const NOTE = "Seen by Dr. Oyelaran on 03/04/2021.";
const CLEAN = "Seen by Dr. [NAME] on [DATE].";
const TABLE = `note_id,mrn,note_type,note_text\nn1,5512094,ED,${NOTE}\n`;

describe("deid", () => {
  it("rewrites standard input, and sums up by label", () => {
    const { run } = workspace();
    expect(run(["deid"], `${NOTE}\r\n`)).toMatchObject({
      status: 0,
      stdout: `${CLEAN}\r\n`,
      stderr: expect.stringMatching(/NAME 1, DATE 1/),
    });
    expect(run(["deid", "--mode", "mask", "-q"], NOTE)).toMatchObject({
      stdout: "Seen by Dr. ******** on **********.",
      stderr: "",
    });
  });

  it("writes only the id and the text, and says so", () => {
    const { run } = workspace({ "in.csv": TABLE });
    const { stdout, stderr } = run(["deid", "in.csv"]);
    expect(stdout).toBe(`note_id,note_text\nn1,${CLEAN}\n`);
    expect(stderr).toMatch(/Left out.*mrn, note_type/);
    expect(stderr).toMatch(/pass unchanged.*--new-ids/);
  });

  it("keeps the columns asked for, but never the original text", () => {
    const { run, read } = workspace({ "in.csv": TABLE });
    const { stdout } = run(["deid", "in.csv", "--keep", "note_type,note_text", "-o", "out.jsonl", "--json"]);
    expect(fromJsonLines(read("out.jsonl"))).toEqual([{ id: "n1", note_type: "ED", text: CLEAN }]);
    expect(JSON.parse(stdout)).toMatchObject({
      version: 1,
      notes: 1,
      withheld: 0,
      leftOut: ["mrn"],
      labels: { NAME: 1, DATE: 1 },
    });
  });

  it("drops gold spans and patients from JSON Lines", () => {
    const { run } = workspace({ "in.jsonl": toJsonLines([{ id: 7, patient: "p", body: NOTE, spans: [] }]) });
    expect(fromJsonLines(run(["deid", "in.jsonl"]).stdout)).toEqual([{ id: 7, text: CLEAN }]);
  });

  it("mirrors a folder, withholds its binary file and exits with 1", () => {
    const files = { "in/a.txt": NOTE, "in/sub/b.csv": TABLE, "in/scan.png": Buffer.alloc(99), "in/.DS_Store": "x" };
    const { run, read, path } = workspace(files);
    expect(run(["deid", "in", "-o", "out"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/withheld in.scan\.png: this is a binary/),
    });
    expect(readdirSync(path("out"), { recursive: true }).sort()).toEqual(["a.txt", "sub", "sub/b.csv"]);
    expect(read("out/a.txt")).toBe(CLEAN);
    expect(run(["deid", "in", "-o", "out", "--mode", "mask"]).status).toBe(1);
    expect(read("out/a.txt")).toContain("****");
    expect(fromJsonLines(run(["deid", "in"]).stdout).map(({ id }) => id)).toEqual(["a.txt", "n1"]);
  });

  it("names a broken row without quoting it", () => {
    const { run } = workspace({
      "in.jsonl": `{"text": "Quimby\n${toJsonLines([{ text: NOTE }, { text: "Quimby\0" }])}`,
    });
    const { status, stdout, stderr } = run(["deid", "in.jsonl"]);
    expect([status, fromJsonLines(stdout)]).toEqual([1, [{ id: "2", text: CLEAN }]]);
    expect(stderr).toMatch(/in\.jsonl:1: .*\n.*in\.jsonl:3: /);
    expect(stderr).not.toContain("Quimby");
  });

  it("escapes formulas unless told not to", () => {
    const { run } = workspace({ "in.csv": "id,text\n@a,=1+1\n" });
    expect(run(["deid", "in.csv"]).stdout).toBe("id,text\n'@a,'=1+1\n");
    expect(run(["deid", "in.csv", "--raw-csv"]).stdout).toBe("id,text\n@a,=1+1\n");
  });

  it("replaces ids and file names, with a private crosswalk outside the output", () => {
    const { run, read, path } = workspace({ "in/Quimby/5512094.txt": NOTE, "in/Roe.csv": TABLE });
    expect(run(["deid", "in", "-o", "out/", "--new-ids"]).stderr).not.toMatch(/pass unchanged/);
    expect(readdirSync(path("out")).sort()).toEqual(["note-0000001.txt", "notes-0000001.csv"]);
    expect(read("out/notes-0000001.csv")).toContain("note-0000002,");
    expect(read("out.crosswalk.csv")).toBe(
      "new_id,original_id,file\nnote-0000001,Quimby/5512094.txt,Quimby/5512094.txt\nnote-0000002,n1,Roe.csv\n",
    );
    expect(statSync(path("out.crosswalk.csv")).mode & 0o777).toBe(0o600);
  });

  it("reads term lists as Windows saves them", () => {
    const { run } = workspace({
      "allow.txt": Buffer.from("\ufeff# staff\r\nOyelaran\r\n", "utf16le"),
      "deny.txt": "seen\tVERB\n",
    });
    expect(run(["deid", "--allow", "allow.txt", "--deny", "deny.txt"], NOTE).stdout).toBe(
      "[VERB] by Dr. Oyelaran on [DATE].",
    );
  });
});

describe("detect", () => {
  it("writes a private file with offsets in code points, scores and sources", () => {
    const note = { id: "n1", patient: "p7", type: "ED", text: `🙏 ${NOTE}` };
    const { run, read, path } = workspace({ "in.jsonl": toJsonLines([{ ...note, ward: "4" }]) });
    expect(run(["detect", "in.jsonl", "-o", "out.jsonl"]).status).toBe(0);
    const spans = [
      { start: 14, end: 22, label: "NAME", score: expect.closeTo(1, 1), source: "tagger" },
      { start: 26, end: 36, label: "DATE", score: 1, source: "rule:date" },
    ];
    expect(fromJsonLines(read("out.jsonl"))).toEqual([{ ...note, spans }]);
    expect(statSync(path("out.jsonl")).mode & 0o777).toBe(0o600);
    expect(JSON.parse(run(["detect", "in.jsonl", "--no-rules"]).stdout).spans.map(({ source }) => source)).toEqual([
      "tagger",
      "tagger",
    ]);
  });

  it("gives the same bytes, in input order, on any number of workers", () => {
    const notes = Array.from({ length: 3000 }, (_, id) => ({
      id,
      text: `Mr. Ab${id.toString(26)}ra is well. ${NOTE.repeat(id % 9)}`,
    }));
    const { run } = workspace({ "in.jsonl": toJsonLines(notes) });
    const [one, three] = ["1", "3"].map((workers) => run(["detect", "in.jsonl", "--workers", workers]));
    expect([three.status, three.stdout === one.stdout]).toEqual([0, true]);
    expect(fromJsonLines(three.stdout).map(({ id }) => id)).toEqual(notes.map(({ id }) => id));
  });
});

describe("a failed run", () => {
  it.each([
    [["deid", "in.csv", "-o", "in.csv"], 2, /overwrite an input/],
    [["deid", "in.csv", "-o", "link.csv"], 2, /overwrite an input/],
    [["deid", "in.csv", "-o", "."], 2, /overwrite an input/],
    [["deid", "in.csv", "--new-ids", "--crosswalk", "in.csv"], 2, /overwrite an input/],
    [["deid", "in.csv", "--new-ids"], 2, /--crosswalk/],
    [["deid", "in.csv", "--text-column", "nope", "-o", "old.csv"], 2, /no column "nope" \(found: note_id, mrn/],
    [["deid", "in.csv", "--id-column", "note_text"], 2, /one column/],
    [["deid", "in.csv", "--mode", "blur"], 2, /tag, mask/],
    [["deid", "in.csv", "--workers", "0"], 2, /whole number/],
    [["detect", "in.csv", "-o", "old.csv"], 2, /writes JSON Lines/],
    [["deid", "missing.txt"], 1, /missing\.txt: no such file/],
    [["deid", "in.csv", "--model", ".", "-o", "old.csv"], 1, /no model\.json/],
    [["deid", "scan.pdf", "-o", "old.csv"], 1, /a PDF/],
  ])("%j changes no file", (args, status, message) => {
    const { run, read, path, folder } = workspace({ "in.csv": TABLE, "old.csv": "old", "scan.pdf": "%PDF-1.4" });
    symlinkSync(path("in.csv"), path("link.csv"));
    expect(run(args)).toMatchObject({ status, stdout: "", stderr: expect.stringMatching(message) });
    expect([read("in.csv"), read("old.csv"), readdirSync(folder).length]).toEqual([TABLE, "old", 4]);
  });

  it.runIf(existsSync("/dev/full"))("says when the disk is full", () => {
    expect(workspace().run(["deid", "-o", "/dev/full"], NOTE)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/disk is full/),
    });
  });

  it("leaves nothing behind when it is stopped", async () => {
    const { folder } = workspace();
    const child = spawn(process.execPath, [BIN, "deid", "-o", "out.jsonl"], { cwd: folder });
    child.stdin.on("error", () => {});
    child.stdin.write(toJsonLines(Array(40_000).fill({ text: NOTE })));
    await vi.waitFor(() => expect(statSync(`${folder}/${readdirSync(folder)[0]}`).size).toBeGreaterThan(0), 60_000);
    expect(readdirSync(folder)).toEqual([expect.stringMatching(/\.partial$/)]);
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([null, "SIGTERM"]);
    expect(readdirSync(folder)).toEqual([]);
  });
});
