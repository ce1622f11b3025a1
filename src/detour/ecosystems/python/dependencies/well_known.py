"""Which distribution provides a well-known import. Nothing outside these tables is guessed.

A name belongs here only if the import and the distribution come from the same, established
project. Users add their own under `[packages]` in detour.toml.
"""

# The distribution has the import's name, but for hyphens.
_SAME_NAME = """
accelerate aio_pika aioboto3 aiobotocore aiocache aiodns aiofiles aiogram aiohappyeyeballs aiohttp
aiohttp_cors aioitertools aiokafka aiolimiter aiomqtt aiomysql aioresponses aiorwlock aiosignal
aiosmtplib aiosqlite alabaster albumentations alembic altair amqp aniso8601 annotated_doc
annotated_types ansi2html anthropic anyio anytree apispec appdirs apscheduler argcomplete argh arq
arrow asgi_lifespan asgiref asn1crypto asteval astroid astropy asttokens async_lru async_timeout
asyncpg asyncssh atomicwrites attrs authlib automat autopep8 awesomeversion awscli babel backcall
backoff bandit bcrypt beanie beartype betamax bidict binaryornot bitarray bitstring bitstruct black
blake3 bleach blessed blinker bokeh boltons boto3 botocore bottle bracex brotli build cachebox
cachecontrol cachelib cachetools cairosvg catboost cattrs cbor2 celery cerberus certifi cffi cfgv
cftime channels chardet charset_normalizer cheroot cherrypy chromadb cleo click click_default_group
click_option_group click_plugins cloudpickle cloudscraper colorama coloredlogs colorlog commonmark
configargparse configobj confluent_kafka constantly contextlib2 cookiecutter coverage crashtest
croniter cryptography cssselect cssselect2 cssutils cycler cyclopts cytoolz dacite dash dask
databases dataclasses_json datadog datasets dateparser dbus_fast ddt debugpy decorator deepdiff
deepmerge defusedxml deprecated deprecation dictdiffer diffusers dill dirty_equals diskcache distlib
distro dj_database_url dj_email_url django django_cache_url django_extensions dnslib docker docopt
docstring_parser docutils dpath dramatiq drf_spectacular drf_yasg duckdb dulwich dunamai dynaconf
easydict ecdsa editorconfig einops elasticsearch email_validator emoji environs ephem
eval_type_backport eventlet exceptiongroup execnet executing fabric faker fakeredis falcon fastapi
fastavro fastcore fasteners fastjsonschema fastparquet feedgen feedparser filelock filetype fiona
fire flake8 flaky flask flask_admin flask_bcrypt flask_caching flask_cors flask_jwt_extended
flask_limiter flask_login flask_mail flask_migrate flask_restful flask_restx flask_socketio
flask_sqlalchemy flask_wtf flatdict flax flexmock flit_core folium fqdn freezegun frozendict
frozenlist fsspec ftfy funcy furl furo gcsfs gensim geojson geopandas geopy gevent gitdb glom
googlemaps gql gradio graphene graphviz greenlet grimp gspread gunicorn gymnasium h11 h2 h5py
hatchling hiredis hishel hjson holidays hpack html2text html5lib htmlmin httpcore httplib2 httpretty
httptools httpx httpx_sse huggingface_hub humanfriendly humanize hupper hvac hypercorn hyperframe
hyperlink hypothesis icalendar icecream identify idna ifaddr ijson imageio imagesize immutabledict
immutables importlib_metadata importlib_resources incremental inflect inflection iniconfig
inline_snapshot inquirer installer intervaltree invoke ipykernel ipywidgets iso8601 isodate
isoduration isort itemadapter itemloaders itsdangerous itypes jax jedi jeepney jellyfish jinja2 jira
jiter jmespath joblib jsbeautifier jsmin json5 jsonargparse jsondiff jsonlines jsonpatch jsonpath_ng
jsonpickle jsonpointer jsonref jsonschema jsonschema_specifications jupyter_client jupyter_core
jwcrypto kazoo keras keyring kiwisolver kombu kubernetes langchain langchain_community
langchain_core langchain_openai langdetect langgraph lark lazy_object_proxy ldap3 libcst librosa
lightgbm lightning litellm litestar lmdb locust logbook logfire loguru looseversion lxml lz4 mako
markdown markdown2 markdownify markupsafe marshmallow marshmallow_dataclass marshmallow_enum
marshmallow_oneofschema marshmallow_sqlalchemy mashumaro matplotlib mccabe mcp mdurl memray
mercantile mergedeep mimesis minio mistune mkdocs mlflow mmh3 mock mongoengine mongomock
more_itertools moto motor moviepy mpmath msal msgpack msgspec multidict munch munkres mutagen mypy
mypy_extensions myst_parser nanoid narwhals natsort nbclient nbconvert nbformat nbsphinx neo4j
nest_asyncio netaddr netifaces networkx nh3 nltk nodeenv nox numba numcodecs numexpr numpy numpydoc
oauthlib objgraph olefile omegaconf onnx onnxruntime openai openapi_schema_validator
openapi_spec_validator openpyxl opentracing optuna orjson ormsgpack outcome packaging pamqp pandas
pandera parameterized paramiko parse parsel parsimonious parso parsy passlib pastel pathable
pathlib2 pathspec pathvalidate patsy pbr pdfplumber pebble peewee pendulum pep517 pexpect
phonenumbers pika pikepdf pint pipdeptree pkginfo platformdirs playwright plotly pluggy plumbum ply
polars polib polyfactory pooch portalocker pprintpp praw premailer pretend prettytable
prometheus_client prompt_toolkit propcache protego psutil psycopg psycopg_pool ptyprocess pure_eval
pyarrow pyasn1 pyasn1_modules pybind11 pycodestyle pycountry pycparser pycurl pydantic pydantic_core
pydantic_extra_types pydantic_settings pydantic_xml pydash pydeck pydocstyle pydot pydub pyee
pyfakefs pyfiglet pyflakes pygit2 pyglet pygments pyhocon pyinstrument pylev pylint pymemcache
pymongo pymssql pymupdf pymysql pyodbc pyotp pyparsing pypdf pyperclip pyphen pyproj pyproject_api
pyproject_hooks pyproject_metadata pyquery pyramid pyrfc3339 pyright pyroute2 pyrsistent pysftp
pytesseract pytest pytest_aiohttp pytest_asyncio pytest_bdd pytest_benchmark pytest_cases
pytest_check pytest_codspeed pytest_cov pytest_django pytest_docker pytest_examples pytest_freezer
pytest_httpbin pytest_httpserver pytest_httpx pytest_mock pytest_playwright pytest_postgresql
pytest_regressions pytest_snapshot pytest_socket pytest_subtests pytest_timeout pytest_trio
pytest_unordered pytimeparse pytorch_lightning pytz pytzdata qdrant_client qrcode quart questionary
queuelib rapidfuzz rarfile rasterio rdflib readchar readme_renderer redis referencing regex
reportlab requests requests_cache requests_file requests_mock requests_oauthlib requests_toolbelt
resolvelib responses respx retrying rfc3339_validator rfc3986 rfc3986_validator rfc3987 rich
rich_argparse rich_click rjsmin rq rsa rtoml rtree ruff s3fs s3transfer safetensors sanic schedule
schema schematics scipy scramp scrapy seaborn secretstorage selenium semantic_version semver
send2trash sendgrid sentence_transformers sentencepiece sentry_sdk setproctitle setuptools
setuptools_scm sh shapely shellingham shortuuid simplejson six slack_bolt slack_sdk smart_open smmap
sniffio snowballstemmer socksio sortedcontainers soundfile soupsieve spacy sphinx
sphinx_autodoc_typehints sphinx_rtd_theme sqlalchemy sqlalchemy_utils sqlglot sqlite_utils sqlmodel
sqlparse srsly sse_starlette stack_data stamina starlette statsd statsmodels stevedore streamlit
strenum strictyaml stripe structlog sympy syrupy tablib tabulate tblib temporalio tenacity
tensorboard tensorflow termcolor terminaltables testcontainers testfixtures testpath testtools
text_unidecode textdistance texttable textual thefuzz threadpoolctl tifffile tiktoken time_machine
timm tinycss tinycss2 tinydb titlecase tldextract tokenize_rt tokenizers toml tomli tomli_w tomlkit
toolz torch torchaudio torchmetrics torchvision tornado tox tqdm traitlets transformers tree_sitter
trimesh trio trove_classifiers trustme truststore tweepy twilio twine twisted txaio typeguard typer
typing_extensions typing_inspect typing_inspection tyro tzdata tzlocal ua_parser ujson unidecode
unidiff uri_template uritemplate url_normalize urllib3 urwid userpath uuid6 uvicorn uvloop
validators vine virtualenv voluptuous w3lib waitress wandb wasabi watchdog watchfiles watchgod
wcmatch wcwidth weasyprint webargs webcolors webencodings webob websockets webtest werkzeug wheel
whenever whitenoise wrapt wsproto wtforms xarray xgboost xlrd xlsxwriter xlwings xlwt xmlschema
xmltodict xxhash yamllint yapf yarl yaspin youtube_dl yt_dlp zarr zeep zeroconf zipp zstandard
"""

# import=distribution. Those after a "|" provide the same import, and count only where declared.
_OTHER_NAME = """
absl=absl-py allauth=django-allauth argon2=argon2-cffi attr=attrs azure.core=azure-core
azure.identity=azure-identity azure.keyvault.secrets=azure-keyvault-secrets
azure.storage.blob=azure-storage-blob backports.zoneinfo=backports.zoneinfo Bio=biopython
bs4=beautifulsoup4 bson=pymongo|bson cassandra=cassandra-driver|scylla-driver cattr=cattrs
corsheaders=django-cors-headers cpuinfo=py-cpuinfo crispy_forms=django-crispy-forms
Crypto=pycryptodome|pycrypto Cryptodome=pycryptodomex Cython=Cython
cv2=opencv-python|opencv-python-headless|opencv-contrib-python|opencv-contrib-python-headless
dateutil=python-dateutil debug_toolbar=django-debug-toolbar decouple=python-decouple
discord=discord.py|py-cord django_filters=django-filter django_redis=django-redis dns=dnspython
docx=python-docx dotenv=python-dotenv|django-dotenv elftools=pyelftools engineio=python-engineio
factory=factory-boy fontTools=fonttools frontmatter=python-frontmatter git=GitPython
github=PyGithub gitlab=python-gitlab google.api_core=google-api-core google.auth=google-auth
google.cloud.bigquery=google-cloud-bigquery google.cloud.firestore=google-cloud-firestore
google.cloud.pubsub_v1=google-cloud-pubsub google.cloud.secretmanager=google-cloud-secret-manager
google.cloud.storage=google-cloud-storage google.genai=google-genai google.oauth2=google-auth
google.protobuf=protobuf google_auth_oauthlib=google-auth-oauthlib
googleapiclient=google-api-python-client graphql=graphql-core gridfs=pymongo grpc=grpcio
grpc_tools=grpcio-tools hamcrest=PyHamcrest hydra=hydra-core imblearn=imbalanced-learn
IPython=ipython jaraco.classes=jaraco.classes jaraco.collections=jaraco.collections
jaraco.context=jaraco.context jaraco.functools=jaraco.functools jaraco.text=jaraco.text
jose=python-jose jwt=PyJWT|jwt kafka=kafka-python|kafka-python-ng Levenshtein=Levenshtein
linkify_it=linkify-it-py markdown_it=markdown-it-py mdit_py_plugins=mdit-py-plugins
model_bakery=model-bakery mpl_toolkits=matplotlib mysql.connector=mysql-connector-python
MySQLdb=mysqlclient nacl=PyNaCl nats=nats-py netCDF4=netCDF4 odf=odfpy OpenGL=PyOpenGL
opensearchpy=opensearch-py OpenSSL=pyOpenSSL opentelemetry.sdk=opentelemetry-sdk
opentelemetry.metrics=opentelemetry-api opentelemetry.trace=opentelemetry-api
ordered_set=ordered-set paho.mqtt=paho-mqtt pdfminer=pdfminer.six PIL=pillow|pillow-simd
pptx=python-pptx psycopg2=psycopg2-binary|psycopg2 pygame=pygame|pygame-ce PyPDF2=PyPDF2
PyQt5=PyQt5 PyQt6=PyQt6 PySide6=PySide6 pytest_lazy_fixtures=pytest-lazy-fixtures
pytest_lazyfixture=pytest-lazy-fixture python_multipart=python-multipart
pythonjsonlogger=python-json-logger pywt=PyWavelets rest_framework=djangorestframework
rest_framework_simplejwt=djangorestframework-simplejwt rpds=rpds-py ruamel.yaml=ruamel.yaml
serial=pyserial skimage=scikit-image sklearn=scikit-learn slugify=python-slugify|awesome-slugify
snowflake.connector=snowflake-connector-python socketio=python-socketio socks=PySocks
storages=django-storages strawberry=strawberry-graphql telegram=python-telegram-bot
tortoise=tortoise-orm umap=umap-learn usb=pyusb vcr=vcrpy websocket=websocket-client
xdist=pytest-xdist yaml=PyYAML zmq=pyzmq zope.event=zope.event zope.interface=zope.interface
"""

# Unrelated distributions share these imports, so only a declaration can choose between them.
_CONTESTED = """
environ=django-environ|environ-config faiss=faiss-cpu|faiss-gpu ffmpeg=ffmpeg-python|python-ffmpeg
fitz=PyMuPDF|fitz fpdf=fpdf2|fpdf magic=python-magic|file-magic multipart=multipart|python-multipart
progressbar=progressbar2|progressbar snappy=python-snappy|snappy ulid=python-ulid|ulid-py
xdg=pyxdg|xdg
"""

# Stubs are named after the distribution: typeshed's `types-X`, or the project's own `X-stubs`.
_TYPESHED = """
aiofiles bleach cachetools cffi colorama croniter dateparser decorator defusedxml deprecated docker
docutils flask-cors gevent greenlet html5lib httplib2 jmespath jsonschema markdown mock mysqlclient
networkx oauthlib openpyxl paramiko passlib peewee pexpect polib protobuf psutil pyasn1 pyflakes
pygments pymysql pyserial python-dateutil python-jose pytz PyYAML qrcode regex reportlab requests
requests-oauthlib setuptools shapely simplejson six tabulate toml tqdm ujson waitress xmltodict
"""
_OTHER_STUBS = """
boto3=boto3-stubs botocore=botocore-stubs django=django-stubs
djangorestframework=djangorestframework-stubs grpcio=types-grpcio lxml=lxml-stubs|types-lxml
pandas=pandas-stubs psycopg2-binary=types-psycopg2 scipy=scipy-stubs
"""

# An option or setting of pytest, or how it starts where that ends with "*".
_PYTEST_OPTIONS = """
--asyncio-mode=pytest-asyncio asyncio_*=pytest-asyncio --benchmark-*=pytest-benchmark
--black=pytest-black --count=pytest-repeat --cov=pytest-cov --cov-*=pytest-cov --no-cov*=pytest-cov
--create-db=pytest-django --ds=pytest-django --nomigrations=pytest-django --reuse-db=pytest-django
--no-migrations=pytest-django DJANGO_SETTINGS_MODULE=pytest-django --disable-socket=pytest-socket
--allow-hosts=pytest-socket -n=pytest-xdist -nauto=pytest-xdist --numprocesses=pytest-xdist
--dist=pytest-xdist --maxprocesses=pytest-xdist --doctest-plus=pytest-doctestplus env=pytest-env
--flake8=pytest-flake8 --forked=pytest-forked --html=pytest-html --self-contained-html=pytest-html
--hypothesis-*=hypothesis --instafail=pytest-instafail --json-report*=pytest-json-report
--mypy=pytest-mypy --nbval*=nbval --random-order*=pytest-random-order --randomly-*=pytest-randomly
--record-mode=pytest-recording --reruns*=pytest-rerunfailures --ruff*=pytest-ruff
--snapshot-update=syrupy|pytest-snapshot|snapshottest --testmon=pytest-testmon
--timeout*=pytest-timeout timeout=pytest-timeout timeout_*=pytest-timeout
--typeguard-*=typeguard --xdoctest*=xdoctest mock_use_standalone_module=pytest-mock
"""


def _rows(text: str) -> dict[str, tuple[str, ...]]:
    pairs = (row.split("=") for row in text.split())
    return {key: tuple(names.split("|")) for key, names in pairs}


CONTESTED = _rows(_CONTESTED)
PROVIDERS = {
    **{name: (name.replace("_", "-"),) for name in _SAME_NAME.split()},
    **_rows(_OTHER_NAME),
    **CONTESTED,
}
STUBS = {**{name: (f"types-{name}",) for name in _TYPESHED.split()}, **_rows(_OTHER_STUBS)}
PYTEST_OPTIONS = _rows(_PYTEST_OPTIONS)


def known_prefix(module: str) -> str | None:
    """The longest start of a dotted name that the table has."""
    return next((each for each in reversed(prefixes(module)) if each in PROVIDERS), None)


def prefixes(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


def plugins_for(option: str) -> tuple[str, ...]:
    """The pytest plug-ins that add an option, as it was typed, or a setting."""
    option = "-n" if option[:2] == "-n" and option[2:].isdigit() else option.partition("=")[0]
    for pattern, names in PYTEST_OPTIONS.items():
        if option == pattern or (pattern.endswith("*") and option.startswith(pattern[:-1])):
            return names
    return ()
