import type { Haystack } from "../../core/base/literals.ts";
import { isCiphertext } from "../../core/secrets/ciphertext.ts";
import { type Credential, distinctCredentials } from "../../core/secrets/credentials.ts";
import { withEncoded } from "../../core/secrets/encoded.ts";

/** What committing a file with this text would give away, in the order of the text. */
export const secretsIn = (text: string, lowerText?: Haystack): Credential[] =>
  withEncoded(
    text,
    distinctCredentials(text, lowerText).filter(({ start }) => !isCiphertext(text, start)),
  );
