"""Runs the pod with the given `app` label in Podman, as the API server has it, and waits for its probes.

All pods share the caller's network, where each Service's name stands for loopback.
"""

import base64
import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def get(*what: str) -> Any:
    return json.loads(subprocess.check_output(["kubectl", "get", *what, "--output=json"]))


def secret(name: str, key: str) -> str:
    return base64.b64decode(get("secret", name)["data"][key]).decode()


def expand(text: str, variables: dict[str, str]) -> str:
    return re.sub(r"\$\((\w+)\)", lambda name: variables[name[1]], text)


def environment(pod: Any, container: Any) -> dict[str, str]:
    variables: dict[str, str] = {}
    for variable in container.get("env", []):
        match variable:
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                value = secret(name, key)
            case {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}:
                value = pod["metadata"]["name"]
            case _:
                value = expand(variable["value"], variables)
        variables[variable["name"]] = value
    return variables


def folder_for(pod: Any, name: str) -> Path:
    (volume,) = [volume for volume in pod["spec"]["volumes"] if volume["name"] == name]
    folder = Path("volumes", pod["metadata"]["name"], name).resolve()
    folder.mkdir(parents=True)
    if "secret" in volume:
        for item in volume["secret"]["items"]:
            (folder / item["path"]).write_text(secret(volume["secret"]["secretName"], item["key"]))
    elif "emptyDir" in volume:
        folder.chmod(0o777)
    else:
        os.chown(folder, 0, pod["spec"]["securityContext"]["fsGroup"])
        folder.chmod(0o2770)
    return folder


def answers(container: Any, probe: Any) -> bool:
    if "tcpSocket" in probe:
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", probe["tcpSocket"]["port"])) == 0
    request = probe["httpGet"]
    (port,) = [port["containerPort"] for port in container["ports"] if port["name"] == request["port"]]
    # The kubelet checks no certificate either.
    return subprocess.call(["curl", "-fsk", f"{request['scheme']}://127.0.0.1:{port}{request['path']}"]) == 0


def main() -> None:
    pod = get("pods", f"--selector=app={sys.argv[1]}")["items"][0]
    (container,) = pod["spec"]["containers"]
    security = pod["spec"]["securityContext"] | container["securityContext"]
    assert security["readOnlyRootFilesystem"] and not security["allowPrivilegeEscalation"]
    flags = ["--detach", "--network=host", "--read-only", "--read-only-tmpfs=false", "--security-opt=no-new-privileges"]
    flags += [f"--user={security['runAsUser']}", *(f"--cap-drop={name}" for name in security["capabilities"]["drop"])]
    if "fsGroup" in security:
        flags.append(f"--group-add={security['fsGroup']}")
    for service in get("services")["items"]:
        name = service["metadata"]["name"]
        flags += [f"--add-host={host}:127.0.0.1" for host in [name, f"{name}.tabiya.svc"]]
    variables = environment(pod, container)
    flags += [f"--env={name}={value}" for name, value in variables.items()]
    for mount in container.get("volumeMounts", []):
        mode = "ro" if mount.get("readOnly") else "rw"
        flags.append(f"--volume={folder_for(pod, mount['name'])}:{mount['mountPath']}:{mode}")
    image = "tabiya" if "/tabiya:" in container["image"] else container["image"]
    command = [expand(word, variables) for word in container.get("command", []) + container.get("args", [])]
    subprocess.run(["podman", "run", "--pull=never", *flags, image, *command], check=True)

    deadline = time.monotonic() + 300
    for name in ["startupProbe", "livenessProbe", "readinessProbe"]:
        while name in container and not answers(container, container[name]):
            assert time.monotonic() < deadline, f"its {name} fails"
            time.sleep(1)


if __name__ == "__main__":
    main()
