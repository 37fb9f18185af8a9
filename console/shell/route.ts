import { useEffect, useState } from "preact/hooks";

export const pages = ["channels", "try", "payments", "history"] as const;
export type Page = (typeof pages)[number];

interface Route {
  page: Page;
  paymentId: string | undefined;
}

export const pageLink = (page: Page): string => `#${new URLSearchParams({ page })}`;
export const paymentLink = (id: string): string => `#${new URLSearchParams({ page: "payments", id })}`;

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const follow = (): void => {
      setRoute(readRoute());
      scrollTo(0, 0);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

function readRoute(): Route {
  const place = new URLSearchParams(location.hash.slice(1));
  return {
    page: pages.find((page) => page === place.get("page")) ?? "channels",
    paymentId: place.get("id") || undefined,
  };
}
