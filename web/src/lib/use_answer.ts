import { useLayoutEffect, useState } from "preact/hooks";

/**
 * The answer to the latest question, or to the one before while that is awaited. Pass a function
 * from useCallback. A failure is for whoever answers to report.
 */
export function useAnswer<T>(ask: () => Promise<T> | undefined): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useLayoutEffect(() => {
    let isLatest = true;
    Promise.resolve(ask()).then(
      (value) => isLatest && setAnswer(value),
      () => {},
    );
    return () => {
      isLatest = false;
    };
  }, [ask]);
  return answer;
}
