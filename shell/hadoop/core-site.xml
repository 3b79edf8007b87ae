<!--
  Dassie does not read this folder, which is here because tutorials use it as input.
  Settings such as dfs.replication go in $DASSIE_HOME/conf/core-site.xml.
-->
<configuration/>
