// UUIDs and ObjectIds.

import { addon, bytes, DriftflakeError, idsAString } from "./addon.js";
import { checkBatch } from "./ids.js";
import { kindOf } from "./options.js";

/** The versions that can be made with no name. */
export type UuidVersion = 7 | 4 | 1;

const OBJECT_ID = null;
const UUID_WIDTH = 36;

/** Returns a time-ordered UUID, greater than all that this process made before. */
export function uuid7(): string {
  return addon.wideText(7, 1);
}

// These hold no time, so they can be made a few at once.
let randomUuids = "";
let used = 0;

/** Returns a random UUID. */
export function uuid4(): string {
  if (used === randomUuids.length) {
    randomUuids = addon.wideText(4, idsAString);
    used = 0;
  }
  used += UUID_WIDTH;
  return randomUuids.slice(used - UUID_WIDTH, used);
}

/** Returns a UUID of the time and a random node, never the machine's address. */
export function uuid1(): string {
  return addon.wideText(1, 1);
}

/** Returns the version 5 UUID of a name. */
export function uuid5(
  namespace: "dns" | "url" | "oid" | "x500" | (string & {}),
  name: string | Uint8Array,
): string {
  if (typeof name !== "string" && kindOf(name) !== "Uint8Array") {
    throw new DriftflakeError("invalid_argument", `a name is text or bytes, not ${kindOf(name)}`);
  }
  return addon.uuid5(String(namespace), name);
}

/** Returns a batch of UUIDs. */
export function uuids(count: number, version: UuidVersion = 7): string[] {
  return strings(Number(version), count);
}

/** Returns one UUID as 16 bytes, or several end to end. */
export function uuidBytes(count = 1, version: UuidVersion = 7): Uint8Array {
  return packed(Number(version), count);
}

/** Returns the 16 bytes of a UUID in any usual form. */
export function parseUuid(uuid: string | Uint8Array): Uint8Array {
  return bytes.slice(0, addon.parseUuid(textOrBytes(uuid)));
}

/** Writes a UUID with hyphens, in lower case. */
export function formatUuid(uuid: string | Uint8Array): string {
  return addon.formatUuid(textOrBytes(uuid));
}

/** Returns the time in a UUID of version 7, 6 or 1. */
export function uuidTime(uuid: string | Uint8Array): Date {
  return new Date(addon.uuidMs(textOrBytes(uuid)));
}

/** Returns a MongoDB ObjectId as 24 hex digits. */
export function objectId(): string {
  return addon.wideText(OBJECT_ID, 1);
}

/** Returns a batch of ObjectIds. */
export function objectIds(count: number): string[] {
  return strings(OBJECT_ID, count);
}

/** Returns one ObjectId as 12 bytes, or several end to end. */
export function objectIdBytes(count = 1): Uint8Array {
  return packed(OBJECT_ID, count);
}

/** Returns the 12 bytes of an ObjectId. */
export function parseObjectId(id: string | Uint8Array): Uint8Array {
  return bytes.slice(0, addon.parseObjectId(textOrBytes(id)));
}

/** Returns the second in which an ObjectId was made. */
export function objectIdTime(id: string | Uint8Array): Date {
  return new Date(addon.objectIdMs(textOrBytes(id)));
}

function packed(version: number | null, count: number): Uint8Array {
  if (count === 1) return bytes.slice(0, addon.oneInBytes(version));
  return addon.wideBytes(version, checkBatch(count));
}

function strings(version: number | null, count: number): string[] {
  const ids = new Array<string>(checkBatch(count));
  for (let done = 0; done < ids.length;) {
    const wanted = Math.min(idsAString, ids.length - done);
    const text = addon.wideText(version, wanted);
    const width = text.length / wanted;
    for (let at = 0; at < text.length; at += width) ids[done++] = text.slice(at, at + width);
  }
  return ids;
}

function textOrBytes(value: string | Uint8Array): string | Uint8Array {
  return typeof value === "string" || kindOf(value) === "Uint8Array" ? value : String(value);
}
