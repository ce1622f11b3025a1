"""Packages that Detour may add by name. An import alone never proves whose package that name is."""

_FOR_RUNNING = """
@apollo/client @aws-sdk/client-dynamodb @aws-sdk/client-s3 @emotion/react @emotion/styled
@hapi/hapi @hookform/resolvers @modelcontextprotocol/sdk @mui/icons-material @mui/material
@nestjs/common @nestjs/core @octokit/rest @prisma/client @reduxjs/toolkit @sentry/node
@tanstack/react-query acorn adm-zip ajv ajv-formats ansi-colors ansi-styles archiver async axios
bcrypt bcryptjs better-sqlite3 big.js bignumber.js bluebird body-parser boxen bullmq busboy bytes
camelcase chalk chart.js cheerio chokidar class-transformer class-validator classnames cli-table3
clsx commander compression cookie cookie-parser cors cosmiconfig cron cross-fetch cross-spawn
crypto-js csv-parse csv-stringify d3 date-fns dayjs debug decimal.js deepmerge diff dompurify dotenv
drizzle-orm ejs escape-html escape-string-regexp eventemitter3 execa express express-rate-limit
express-session express-validator fast-deep-equal fast-glob fast-xml-parser fastify form-data
formik framer-motion fs-extra glob globby got graceful-fs graphql gray-matter handlebars helmet
highlight.js hono http-errors i18next iconv-lite ignore immer immutable ini inquirer ioredis joi
jose js-cookie js-yaml json5 jsonwebtoken jszip kleur knex koa ky left-pad lit lodash lodash-es
lru-cache lucide-react luxon markdown-it marked micromatch mime mime-types minimatch minimist mkdirp
mobx moment moment-timezone mongodb mongoose morgan ms multer mustache mysql2 nanoid next node-cron
node-fetch nodemailer nunjucks open openai ora p-limit p-map p-queue p-retry pako papaparse passport
path-to-regexp pg picocolors picomatch pinia pino pluralize preact prompts prop-types pug qs ramda
react react-dom react-hook-form react-i18next react-redux react-router react-router-dom redis redux
reflect-metadata rimraf rxjs sanitize-html semver sequelize sharp slugify socket.io socket.io-client
source-map string-width strip-ansi stripe styled-components superagent svelte swr tailwind-merge tar
three tmp tslib typeorm underscore undici uuid valibot validator vue vue-router which winston ws
xml2js yaml yargs yup zod zustand
"""
_FOR_DEVELOPING = """
@babel/core @babel/preset-env @babel/preset-react @babel/preset-typescript @eslint/js
@faker-js/faker @jest/globals @playwright/test @testing-library/dom @testing-library/jest-dom
@testing-library/react @testing-library/user-event @typescript-eslint/eslint-plugin
@typescript-eslint/parser @vitejs/plugin-react @vitejs/plugin-vue @vitest/coverage-v8
@vue/test-utils autoprefixer babel-jest chai esbuild eslint eslint-config-prettier
eslint-plugin-import eslint-plugin-react eslint-plugin-react-hooks fast-check globals happy-dom jest
jest-environment-jsdom jsdom memfs mocha msw nock postcss prettier rollup sinon supertest
tailwindcss ts-jest ts-node tsx typescript typescript-eslint vite vitest webpack
"""
# Those whose types DefinitelyTyped publishes as `@types/NAME`.
_TYPED_APART = """
adm-zip archiver async bcrypt better-sqlite3 big.js bluebird body-parser busboy bytes chai
compression cookie-parser cors cross-spawn crypto-js d3 debug ejs escape-html express
express-session fs-extra graceful-fs http-errors ini jest js-cookie js-yaml jsdom jsonwebtoken koa
lodash lodash-es luxon markdown-it micromatch mime-types minimist mocha morgan ms multer mustache
node nodemailer nunjucks pako papaparse passport pg picomatch pluralize prompts prop-types pug qs
ramda react react-dom sanitize-html semver sinon superagent supertest three tmp underscore validator
which ws xml2js yargs
"""
_BUILT_IN = """
assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel
dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
querystring readline repl stream string_decoder timers tls tty url util v8 vm worker_threads zlib
"""

FOR_DEVELOPING = frozenset(
    [*_FOR_DEVELOPING.split(), *(f"@types/{n}" for n in _TYPED_APART.split())]
)
PACKAGES = FOR_DEVELOPING.union(_FOR_RUNNING.split())
BUILT_IN = frozenset(_BUILT_IN.split())
# Programs whose package has another name.
PROGRAMS = {
    "babel": "@babel/cli",
    "biome": "@biomejs/biome",
    "nest": "@nestjs/cli",
    "ng": "@angular/cli",
    "playwright": "@playwright/test",
    "tsc": "typescript",
    "tsgo": "@typescript/native-preview",
    "tsserver": "typescript",
}
