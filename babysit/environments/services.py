"""Databases and the like, as shell lines that run inside a sandbox. Their data lives in the working copy's $BUILT."""

import re
import shlex
import struct
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from babysit.environments import versions
from babysit.environments.values import Server, Service


@dataclass(frozen=True, kw_only=True)
class Kind:
    """Its scripts find their programs in $bin, and have $data, $port, $user, $password, $database and $accounts."""

    title: str
    packages: tuple[str, ...]
    usual_version: str
    defaults: Service
    start: str  # returns once it answers
    stop: str  # returns once its data is whole on disk
    create: str = ":"  # before the first start
    populate: str = ":"  # after it


# The data is thrown away, so nothing is spent on surviving a crash.
POSTGRES = Kind(
    title="PostgreSQL",
    packages=("postgresql",),
    usual_version="17",
    defaults=Service(server=Server.POSTGRES, port=5432, user="postgres", password="postgres"),
    create='"$bin/initdb" -D "$data" -U "$user" -A trust -E UTF8 --locale=C.UTF-8 --no-sync --wal-segsize=1',
    start="""chmod 700 "$data" && "$bin/pg_ctl" -s -w -D "$data" -l "$log" start \
-o "-h 127.0.0.1 -p $port -k /tmp -c fsync=off -c full_page_writes=off -c TimeZone=UTC" """,
    populate="""[ "$database" = postgres ] || "$bin/createdb" -h 127.0.0.1 -p "$port" -U "$user" -- "$database" """,
    stop='"$bin/pg_ctl" -s -w -D "$data" -m fast stop',
)
REDIS = Kind(
    title="Redis",
    packages=("redis-server",),
    usual_version="7",
    defaults=Service(server=Server.REDIS, port=6379),
    start="""{ "$bin/redis-server" --bind 127.0.0.1 --port "$port" --dir "$data" --save '' \
${password:+--requirepass "$password"} >"$log" & } &&
until grep -qs 'Ready to accept' "$log"; do kill -0 $! || exit; sleep 0.01; done""",
    stop='REDISCLI_AUTH=$password "$bin/redis-cli" -p "$port" shutdown save 2>/dev/null',
)
_MYSQLD = '"$bin/mysqld" --no-defaults --datadir="$data" --log-error="$log" --loose-innodb-redo-log-capacity=8M'
MYSQL = Kind(
    title="MySQL",
    packages=("mysql-server", "mysql-client"),
    usual_version="8",
    defaults=Service(server=Server.MYSQL, port=3306, user="root"),
    create=f"{_MYSQLD} --initialize-insecure",
    start=f"""{_MYSQLD} --daemonize --bind-address=127.0.0.1 --port="$port" --socket="/tmp/mysql-$port.sock" \
--pid-file="$data/pid" --loose-mysqlx=OFF --skip-log-bin --performance-schema=OFF --secure-file-priv=NULL""",
    populate='"$bin/mysql" --no-defaults -h 127.0.0.1 -P "$port" -u root -e "$accounts"',
    stop='kill "$(cat "$data/pid")" && while [ -e "$data/pid" ]; do sleep 0.05; done',
)
MONGODB = Kind(
    title="MongoDB",
    packages=("mongodb",),
    usual_version="8.0",
    defaults=Service(server=Server.MONGODB, port=27017),
    start=""""$bin/mongod" --fork --dbpath "$data" --bind_ip 127.0.0.1 --port "$port" --logpath "$log" \
--nounixsocket --wiredTigerEngineConfigString 'log=(prealloc=false,file_max=2MB)'""",
    # The package has no shell, so the one command that it takes goes over the wire.
    populate="""[ -z "$user" ] || { printf "$accounts" >&3 && head -c 4 <&3 >/dev/null; } \
3<>"/dev/tcp/127.0.0.1/$port" """,
    stop='"$bin/mongod" --shutdown --dbpath "$data"',
)
KINDS = {kind.defaults.server: kind for kind in (POSTGRES, REDIS, MYSQL, MONGODB)}

# By a word in the name of an image, an action or a system service.
SERVERS = {
    Server.POSTGRES: re.compile(r"postgres|pgvector|postgis|timescale"),
    Server.REDIS: re.compile(r"redis|valkey"),
    Server.MYSQL: re.compile(r"mysql|mariadb"),
    Server.MONGODB: re.compile(r"mongo"),
}
NOT_SERVERS = re.compile(r"express|commander|insight|exporter|admin|postgrest|sentinel|cluster")
EXTENSIONS = ("pgvector", "postgis")

FRAME = """\
(
{variables}
data="$BUILT/services/$port" log="$TMPDIR/service-$port.log"
mkdir -p "$data" && {{ {lines}
}}
) >"$TMPDIR/service.log" 2>&1 || {{
    echo {failure}
    cat "$TMPDIR"/service*.log
    exit 127
}}"""


def named(image: str) -> Service | None:
    """The service that an image such as postgres:16-alpine runs, with that server's usual settings."""
    name, _, tag = image.partition("@")[0].lower().rpartition("/")[2].partition(":")
    server = next((server for server, words in SERVERS.items() if words.search(name)), None)
    if not server or NOT_SERVERS.search(name):
        return None
    # MariaDB's and Valkey's numbers say nothing about the server that stands in for them.
    stands_in = "mariadb" in name or "valkey" in name
    numbered = re.search(r"pg\d+", tag) or re.match(r"\d+", tag)
    version = versions.series(numbered[0], 1) if numbered and not stands_in else ""
    extensions = tuple(each for each in EXTENSIONS if each in name)
    return replace(KINDS[server].defaults, version=version, extensions=extensions)


def creating(servers: Mapping[Service, Path]) -> str:
    """Leaves blank data for each."""
    steps = ((service, KINDS[service.server]) for service in servers)
    return "\n".join(
        _framed(service, servers[service], kind.create, kind.start, kind.populate, kind.stop) for service, kind in steps
    )


def starting(servers: Mapping[Service, Path]) -> str:
    return "\n".join(_framed(service, prefix, KINDS[service.server].start) for service, prefix in servers.items())


def stopping(servers: Mapping[Service, Path]) -> str:
    return "\n".join(_framed(service, prefix, KINDS[service.server].stop) for service, prefix in servers.items())


def _framed(service: Service, prefix: Path, *scripts: str) -> str:
    values = {
        "bin": str(prefix / "bin"),
        "port": str(service.port),
        "user": service.user,
        "password": service.password,
        "database": service.database or service.user,
        "accounts": _accounts(service),
    }
    return FRAME.format(
        variables=" ".join(f"{name}={shlex.quote(value)}" for name, value in values.items()),
        lines=" &&\n".join(f"{{ {script.strip()}; }}" for script in scripts),
        failure=shlex.quote(f"{KINDS[service.server].title} could not be run on port {service.port}."),
    )


def _accounts(service: Service) -> str:
    if service.server is Server.MYSQL:
        return _mysql_accounts(service)
    return _mongodb_account(service) if service.server is Server.MONGODB else ""


def _mysql_accounts(service: Service) -> str:
    def quoted(text: str) -> str:
        return "'{}'".format(text.replace("\\", "\\\\").replace("'", "''"))

    database = service.database.replace("`", "``")
    account = f"{quoted(service.user)}@'localhost'"
    statements = [
        *([f"CREATE DATABASE IF NOT EXISTS `{database}`"] if database else []),
        f"CREATE USER IF NOT EXISTS {account}",
        f"GRANT ALL ON *.* TO {account}",
        f"ALTER USER 'root'@'localhost' IDENTIFIED BY {quoted(service.root_password)}",
        f"ALTER USER {account} IDENTIFIED BY {quoted(service.password)}",
    ]
    return ";".join(statements)


def _mongodb_account(service: Service) -> str:
    """An OP_MSG that holds a createUser command, as a format for printf."""

    def document(*elements: bytes) -> bytes:
        body = b"".join(elements)
        return struct.pack("<i", len(body) + 5) + body + b"\0"

    def text(name: str, value: str) -> bytes:
        return b"\x02%b\0%b%b\0" % (name.encode(), struct.pack("<i", len(value.encode()) + 1), value.encode())

    roles = b"\x04roles\0" + document(text("0", "root"))
    command = document(text("createUser", service.user), text("pwd", service.password), roles, text("$db", "admin"))
    message = struct.pack("<iiiiIB", len(command) + 21, 1, 0, 2013, 0, 0) + command
    return "".join(f"\\x{byte:02x}" for byte in message)
