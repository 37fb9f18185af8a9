import type { VNode } from "preact";
import type { Problem } from "../../src/errors.js";
import type { ServiceError } from "../service/request.js";
import { fieldLabel } from "../words/field-label.js";
import { words } from "../words/index.js";
import { Notice } from "./notice.js";
import { useShowMore } from "./use-show-more.js";

interface Props {
  error: ServiceError;
  /** Puts a problem's field into the operator's words. */
  placeOf?(field: string): string;
}

export function ErrorNotice({ error, placeOf = labelPath }: Props): VNode {
  const [problems, more] = useShowMore(error.problems, 10);
  const known = knownCause(error);
  if (known) return <Notice tone="bad">{known}</Notice>;
  if (problems.length === 0) {
    return (
      <Notice tone="bad" title={words.errors.other}>
        <p>{words.errors.detail(error.message, error.status)}</p>
      </Notice>
    );
  }
  return (
    <Notice tone="bad" title={words.errors.invalid}>
      <ul>
        {[...new Set(problems.map((problem) => describe(problem, placeOf)))].map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
      {more}
    </Notice>
  );
}

/** Only the first step is a key of paydraw's. The rest, such as an attribute's name, is the user's own. */
function labelPath(path: string): string {
  return path.replace(/^[\w-]+(?=\.|$)/, fieldLabel);
}

function knownCause({ status, code, problems }: ServiceError): string | undefined {
  if (problems.some(({ field }) => field === "reference"))
    return code === "invalid_report" ? words.errors.notOpen : words.errors.badReference;
  if (code === "version_conflict") return words.errors.conflict;
  if (code === "store_unavailable") return words.errors.store;
  if (code === "unknown_channel") return words.errors.unknownChannel;
  if (code === "unknown_version") return words.errors.unknownVersion;
  if (code === "unknown_payment") return words.errors.unknownPayment;
  if (status === 500) return words.errors.internal;
  if (status === 0 || status > 500) return words.errors.noAnswer;
  if (status === 403) return words.errors.forbidden;
  if (status === 413) return words.errors.tooLarge;
  return undefined;
}

function describe(problem: Problem, placeOf: (field: string) => string): string {
  const { file, row, field } = problem;
  const message = words.errors.problem(problem);
  const place = [row && words.errors.row(row), field && placeOf(field)].filter(Boolean).join(", ") || file;
  return place ? words.labelled(place, message) : message;
}
