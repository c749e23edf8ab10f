import type { Haystack } from "../../core/base/literals.ts";
import { type Credential, distinctCredentials } from "../../core/secrets/credentials.ts";
import { isCiphertext } from "./ciphertext.ts";
import { withEncoded } from "./encoded.ts";

/** What committing a file with this text would give away, in the order of the text. */
export const secretsIn = (text: string, lowerText?: Haystack): Credential[] =>
  withEncoded(
    text,
    distinctCredentials(text, lowerText).filter(({ start }) => !isCiphertext(text, start)),
  );
