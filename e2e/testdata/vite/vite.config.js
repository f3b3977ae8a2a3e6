import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // node_modules is shared with other tests.
  cacheDir: ".vite",
  build: { sourcemap: true },
  server: { proxy: { "/api": process.env.BACKEND } },
});
