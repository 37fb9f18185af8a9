import { defineConfig } from "vite";

export default defineConfig({
  // The service may be mounted under any prefix.
  base: "./",
  root: import.meta.dirname,
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    // The content security policy refuses data: URLs.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    // Older browsers lack light-dark(), and its stand-in would not follow the chosen theme.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
  },
});
