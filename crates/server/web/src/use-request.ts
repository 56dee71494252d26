import { useEffect, useState } from "preact/hooks";
import { messageOf } from "./api";
import { lockedOut } from "./token";

export interface Outcome<T> {
  /** The last answer. It stays while a newer request is pending, so that lists do not blink. */
  value?: T;
  error?: string;
  pending: boolean;
  retry: () => void;
}

/** Makes the request again whenever `key` changes, and ignores answers for an earlier key. */
export function useRequest<T>(request: () => Promise<T>, key = ""): Outcome<T> {
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState<{ asked: string; value?: T; error?: string }>();
  const asked = JSON.stringify([key, attempt, lockedOut.value]);
  useEffect(() => {
    let current = true;
    request().then(
      (value) => {
        if (current) setLast({ asked, value });
      },
      (error: unknown) => {
        if (current) setLast((last) => ({ ...last, asked, error: messageOf(error) }));
      },
    );
    return () => {
      current = false;
    };
  }, [asked]);
  return {
    ...last,
    pending: last?.asked !== asked,
    retry: () => setAttempt(attempt + 1),
  };
}
