import { ChartveilError } from "../core/errors.js";

/** A whole file cannot be read. Whoever opened it knows its name, and adds that to the message. */
export class FileProblem extends ChartveilError {}
