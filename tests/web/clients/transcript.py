"""Makes WebHDFS calls, and prints the answers without what differs from cluster to cluster.

usage: transcript.py http://HOST:PORT
"""

import getpass
import json
import sys

import requests

# METHOD PATH?QUERY [BODY], with paths below /t.
CALLS = """
PUT ?op=MKDIRS&permission=1777
PUT /d/e?op=mkdirs&permission=750
PUT /f?op=CREATE&replication=1&blocksize=1048576 hello
PUT /f?op=CREATE again
PUT /f?op=CREATE&overwrite=TRUE&replication=2&blocksize=2097152 0123456789
PUT /d?op=CREATE&overwrite=true x
PUT /f/below?op=CREATE x
PUT /new/parents/g?op=CREATE&permission=600&replication=1 g
PUT /absent/g?op=CREATE&createparent=false&createflag=create g
PUT /absent?op=CREATE&createflag=overwrite g
PUT /a+b%20c%25%253A=%E6%95%B0?op=CREATE&replication=1 odd
PUT /f?op=MKDIRS
PUT /f?op=SETREPLICATION&replication=1
PUT /d?op=SETREPLICATION&replication=1
POST /f?op=APPEND abc
POST /absent?op=APPEND abc
GET /f?op=OPEN
GET /f?op=OPEN&offset=3&length=4
GET /f?op=OPEN&offset=11&length=400
GET /f?op=OPEN&offset=13
GET /f?op=OPEN&offset=14
GET /f?op=OPEN&offset=-1
GET /f?op=OPEN&length=many
GET /d?op=OPEN
GET /absent?op=OPEN
GET /f?op=GETFILESTATUS
GET /d/?op=GETFILESTATUS
GET /f?op=GETFILELINKSTATUS
GET /absent?op=GETFILESTATUS
GET ?op=LISTSTATUS
GET /f?op=LISTSTATUS
GET /d/e?op=LISTSTATUS
GET /absent?op=LISTSTATUS
GET ?op=LISTSTATUS_BATCH&startafter=d
GET ?op=GETCONTENTSUMMARY
GET /absent?op=GETCONTENTSUMMARY
PUT /d?op=SETQUOTA&namespacequota=10&storagespacequota=1000000000
PUT /d?op=SETQUOTA&namespacequota=2
GET /d?op=GETQUOTAUSAGE
PUT /d/more?op=MKDIRS
GET /f?op=GETFILECHECKSUM
GET /absent?op=GETFILECHECKSUM
GET /f?op=GETFILEBLOCKLOCATIONS
GET /f?op=GET_BLOCK_LOCATIONS
GET ?op=GETHOMEDIRECTORY&user.name=ada
GET /f?op=GETTRASHROOT&user.name=ada
GET ?op=GETTRASHROOTS&user.name=ada
GET ?op=GETSERVERDEFAULTS
GET ?op=GETSTATUS
GET ?op=GETDELEGATIONTOKEN
GET /f?op=GETSTORAGEPOLICY
GET /f?op=GETECPOLICY
GET ?op=GETSNAPSHOTTABLEDIRECTORYLIST
PUT /d?op=CREATESNAPSHOT&snapshotname=s
PUT /f?op=SETPERMISSION&permission=640
PUT /f?op=SETPERMISSION&permission=999
PUT /f?op=SETOWNER&owner=ada&group=staff
PUT /f?op=SETOWNER
PUT /f?op=SETTIMES&modificationtime=1000
GET /f?op=CHECKACCESS&fsaction=rw-&user.name=ada
GET /f?op=CHECKACCESS&fsaction=r--&user.name=bob
GET /f?op=CHECKACCESS&fsaction=read
GET /f?op=OPEN&user.name=bob
PUT /f?op=CREATE&overwrite=true&user.name=bob x
PUT /f?op=SETACL&aclspec=user::rw-,user:bob:r--,group::---,other::---
PUT /f?op=MODIFYACLENTRIES&aclspec=group:x:rwx
GET /f?op=GETACLSTATUS
GET /f?op=GETFILESTATUS
PUT /f?op=REMOVEACLENTRIES&aclspec=group:x:,user:bob:
PUT /f?op=MODIFYACLENTRIES&aclspec=nonsense
GET /f?op=GETACLSTATUS
PUT /f?op=REMOVEACL
PUT /new?op=MODIFYACLENTRIES&aclspec=default:user:bob:rwx
PUT /new/h?op=CREATE&permission=644&unmaskedpermission=666&replication=1 h
GET /new/h?op=GETACLSTATUS
PUT /new?op=REMOVEDEFAULTACL
GET /new?op=GETACLSTATUS
PUT /f?op=SETXATTR&xattr.name=user.a&xattr.value=one+two&flag=CREATE
PUT /f?op=SETXATTR&xattr.name=user.a&xattr.value=0x00&flag=CREATE
PUT /f?op=SETXATTR&xattr.name=user.b&xattr.value=0x4142&flag=CREATE,REPLACE
PUT /f?op=SETXATTR&xattr.name=user.c&flag=CREATE
GET /f?op=GETXATTRS&xattr.name=user.a&encoding=text
GET /f?op=GETXATTRS&xattr.name=user.a&xattr.name=user.b&encoding=hex
GET /f?op=GETXATTRS&xattr.name=user.b&xattr.name=user.c&encoding=BASE64
GET /f?op=GETXATTRS&xattr.name=user.absent&encoding=text
PUT /f?op=REMOVEXATTR&xattr.name=user.b
PUT /f?op=REMOVEXATTR&xattr.name=user.c
GET /f?op=GETXATTRS&encoding=hex
GET /f?op=LISTXATTRS
PUT /f?op=RENAME&destination=/t/new
PUT /f?op=RENAME&destination=/t/other
PUT /new/f?op=RENAME&destination=/t/new/h
PUT /new/f?op=RENAME&destination=/t/new/h&renameoptions=NONE
PUT /new/f?op=RENAME&destination=/t/new/h&renameoptions=OVERWRITE
PUT /new/h?op=RENAME&destination=relative
PUT /one?op=CREATE&replication=1 one
PUT /two?op=CREATE&replication=1 two
POST /one?op=CONCAT&sources=/t/two
GET /one?op=OPEN
POST /one?op=TRUNCATE&newlength=3
POST /one?op=TRUNCATE&newlength=30
POST /one?op=TRUNCATE
DELETE /new?op=DELETE
DELETE /new?op=DELETE&recursive=perhaps
DELETE /new?op=DELETE&recursive=true
DELETE /new?op=DELETE
GET ?op=MKDIRS
GET ?op=NONSENSE
"""

VARYING = {
    *("accessTime", "modificationTime", "fileId", "message", "capacity", "used", "remaining"),
    *("blockId", "blockPoolId", "generationStamp", "urlString", "names", "topologyPaths", "hosts"),
    "locations",
}


def steady(value):
    if isinstance(value, list):
        return [steady(item) for item in value]
    if isinstance(value, dict):
        return {
            key: type(item).__name__ if key in VARYING else steady(item)
            for key, item in value.items()
        }
    return value


for call in CALLS.strip().splitlines():
    method, target, *body = call.split()
    user = "" if "user.name" in target else f"&user.name={getpass.getuser()}"
    answer = requests.request(
        method, f"{sys.argv[1]}/webhdfs/v1/t{target}{user}", data="".join(body)
    )
    text = answer.text
    if text.startswith("{"):
        text = json.dumps(steady(answer.json()), sort_keys=True)
    print(call, "=>", answer.status_code, text)
