import { useEffect, useState } from "preact/hooks";
import { hasStatus, messageOf, RETRY_MS } from "./api";
import { lockedOut } from "./token";

export interface Outcome<T> {
  /** The last answer. It stays while a newer request is pending, so that lists do not blink. */
  value?: T;
  error?: string;
  pending: boolean;
  retry: () => void;
}

/**
 * Makes the request again whenever `key` changes, and for as long as the server or its database is away.
 * Answers for an earlier key are ignored.
 */
export function useRequest<T>(request: () => Promise<T>, key = ""): Outcome<T> {
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState<{ asked: string; value?: T; error?: string }>();
  const asked = JSON.stringify([key, attempt, lockedOut.value]);
  const retry = () => setAttempt(attempt + 1);
  useEffect(() => {
    let current = true;
    let timer: number | undefined;
    request().then(
      (value) => {
        if (current) setLast({ asked, value });
      },
      (error: unknown) => {
        if (!current) return;
        setLast((last) => ({ ...last, asked, error: messageOf(error) }));
        if (hasStatus(error, 0) || hasStatus(error, 503)) timer = window.setTimeout(retry, RETRY_MS);
      },
    );
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [asked]);
  return { ...last, pending: last?.asked !== asked, retry };
}
